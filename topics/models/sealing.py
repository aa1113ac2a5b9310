"""Secrets at rest. A column holds only the sealed form, so no dump, admin page or log line can show one."""

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


def seal(secret: str) -> str:
    return Fernet(settings.ENCRYPTION_KEY).encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return Fernet(settings.ENCRYPTION_KEY).decrypt(sealed).decode()
    except InvalidToken:
        raise ImproperlyConfigured(
            "The encryption key is not the one that this database's secrets were stored with. "
            "Restore the data folder's keys.json, or set TOPICMARKET_ENCRYPTION_KEY."
        ) from None
