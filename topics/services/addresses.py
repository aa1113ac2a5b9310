"""Broker addresses and CA certificates, as people paste them."""

import re
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from django.utils.translation import gettext as _

from topics.models import Protocol
from workspaces.errors import invalid
from workspaces.text import split_list

FIELDS = ("bootstrap_servers", "security_protocol", "sasl_mechanism", "ca_certificate")
_LABEL = r"[a-z0-9_-]{1,63}"
_ADDRESS = re.compile(rf"(?:[a-z_]+://)?({_LABEL}(?:\.{_LABEL})*\.?|\[[0-9a-f:.]+\]):([0-9]{{1,5}})/?")


def cleaned(values: dict[str, Any]) -> dict[str, Any]:
    """`values`, with any of `FIELDS` in it checked and spelled the one way."""
    cleaners = {"bootstrap_servers": _servers, "ca_certificate": _certificates}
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


def _certificates(text: str) -> str:
    """Only the certificates are kept. Endpoints show theirs to every team, so a pasted key must not stay."""
    if not text.strip():
        return ""
    try:
        found = x509.load_pem_x509_certificates(text.encode())
    except ValueError:
        message = _("This is not a certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----.")
        raise invalid("ca_certificate", message) from None
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in found)


def identity(text: str) -> str:
    """A client's key and certificate chain, as one PEM text."""
    try:
        chain = x509.load_pem_x509_certificates(text.encode())
        key = load_pem_private_key(text.encode(), None)
    except ValueError, TypeError:
        raise invalid("client_pem", _("Paste the portal's certificate and its unencrypted key, in PEM form.")) from None
    if key.public_key() != chain[0].public_key():
        raise invalid("client_pem", _("The key doesn't belong to the first certificate."))
    parts = [key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())]
    return b"".join(parts + [certificate.public_bytes(Encoding.PEM) for certificate in chain]).decode()
