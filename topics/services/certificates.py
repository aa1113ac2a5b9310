"""Certificates and keys, as people paste them. Only a process that is given one loads their parser."""

from django.utils.translation import gettext as _

from workspaces.errors import invalid


def authorities(text: str) -> str:
    """Only the certificates are kept. Endpoints show theirs to every team, so a pasted key must not stay."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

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
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key

    try:
        chain = x509.load_pem_x509_certificates(text.encode())
        key = load_pem_private_key(text.encode(), None)
    except ValueError, TypeError:
        raise invalid("client_pem", _("Paste the portal's certificate and its unencrypted key, in PEM form.")) from None
    if key.public_key() != chain[0].public_key():
        raise invalid("client_pem", _("The key doesn't belong to the first certificate."))
    parts = [key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())]
    return b"".join(parts + [certificate.public_bytes(Encoding.PEM) for certificate in chain]).decode()
