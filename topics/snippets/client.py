"""Everything that a client's settings are made from."""

from dataclasses import dataclass, field
from typing import Self

from topics.models import Grant
from topics.services.credentials import Connection

HIDDEN = "********"
_STOCK_MESSAGE_BYTES = 1_048_588


@dataclass(frozen=True)
class Client:
    servers: str
    protocol: str
    mechanism: str
    ca_certificate: str
    username: str
    password: str = field(repr=False)
    prefix: str
    group: str
    topic: str
    produces: bool = True
    consumes: bool = True
    message_bytes: int = 10 * 1024 * 1024

    @classmethod
    def of(cls, connection: Connection, grant: Grant | None = None) -> Self:
        credential, endpoint, password = connection
        prefix = credential.workspace.prefix
        about_topic: dict[str, object] = {"topic": f"{prefix}your-topic", "group": f"{prefix}app"}
        if grant:
            about_topic |= {
                "topic": grant.topic.name,
                "produces": grant.allows.produces,
                "consumes": grant.allows.consumes,
                # Clients refuse a limit below 1,000 or above 1,000,000,000.
                "message_bytes": min(
                    max(int(grant.topic.config.get("max.message.bytes", _STOCK_MESSAGE_BYTES)), 1000), 900_000_000
                ),
            }
        return cls(
            servers=endpoint.bootstrap_servers,
            protocol=endpoint.security_protocol,
            mechanism=endpoint.sasl_mechanism,
            ca_certificate=endpoint.ca_certificate if endpoint.tls else "",
            username=credential.username,
            password=password or HIDDEN,
            prefix=prefix,
            **about_topic,  # type: ignore[arg-type]
        )
