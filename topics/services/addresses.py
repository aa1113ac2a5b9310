"""Where a cluster is and how it is reached, as people paste it."""

import re
from typing import Any

from django.utils.translation import gettext as _

from topics.models import Protocol
from topics.services.certificates import authorities
from workspaces.errors import invalid
from workspaces.text import split_list

FIELDS = ("bootstrap_servers", "security_protocol", "sasl_mechanism", "ca_certificate")
_LABEL = r"[a-z0-9_-]{1,63}"
_ADDRESS = re.compile(rf"(?:[a-z_]+://)?({_LABEL}(?:\.{_LABEL})*\.?|\[[0-9a-f:.]+\]):([0-9]{{1,5}})/?")


def cleaned(values: dict[str, Any]) -> dict[str, Any]:
    """`values`, with any of `FIELDS` in it checked and spelled the one way."""
    cleaners = {"bootstrap_servers": _servers, "ca_certificate": authorities}
    if values.get("security_protocol") == Protocol.SSL:
        values = values | {"sasl_mechanism": ""}
    return {field: cleaners[field](value) if field in cleaners else value for field, value in values.items()}


def _servers(text: str) -> str:
    addresses = []
    for item in split_list(text.lower()) or [text]:
        parts = _ADDRESS.fullmatch(item)
        if not parts or not 0 < int(parts[2]) < 65536:
            message = _("“%s” is not a host and a port, like kafka-1.example.com:9093.")
            raise invalid("bootstrap_servers", message % item)
        addresses.append(f"{parts[1]}:{int(parts[2])}")
    return ",".join(dict.fromkeys(addresses))
