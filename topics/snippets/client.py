"""Everything that a client's settings are made from."""

from dataclasses import dataclass, field, replace
from typing import Self

from topics.models import ApplicationPrefix, Grant
from topics.services.credentials import Connection

HIDDEN = "********"
UNKNOWN = "YOUR-PASSWORD"  # of a user that the portal didn't make
IDENTITY_FILE = "client.pem"  # with client certificates: the key, then the certificate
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
    application_id: str | None  # for Kafka Streams, if the workspace has a prefix for it
    produces: bool = True
    consumes: bool = True
    message_bytes: int = 10 * 1024 * 1024

    @classmethod
    def of(cls, connection: Connection, grant: Grant | None = None) -> Self:
        credential, endpoint, password = connection
        assert credential
        prefix = credential.workspace.prefix
        applications = credential.workspace.prefixes.filter(
            cluster=endpoint.cluster_id, state=ApplicationPrefix.State.ACTIVE
        )
        fitting = applications.filter(prefix__endswith="-").values_list("prefix", flat=True).first()
        client = cls(
            servers=endpoint.bootstrap_servers,
            protocol=endpoint.security_protocol,
            mechanism=endpoint.sasl_mechanism,
            ca_certificate=endpoint.ca_certificate if endpoint.tls else "",
            username=credential.username,
            password=password or (HIDDEN if credential.has_secret else UNKNOWN),
            prefix=prefix,
            group=f"{prefix}app",
            topic=f"{prefix}your-topic",
            application_id=fitting and ApplicationPrefix.application_id(fitting),
        )
        return client._for(grant) if grant else client

    def _for(self, grant: Grant) -> Self:
        limit = int(grant.topic.config.get("max.message.bytes", _STOCK_MESSAGE_BYTES))
        return replace(
            self,
            topic=grant.topic.name,
            group=grant.groups[0] if grant.groups else self.group,
            produces=grant.allows.produces,
            consumes=grant.allows.consumes,
            message_bytes=min(max(limit, 1000), 900_000_000),  # what every client accepts as a limit
        )
