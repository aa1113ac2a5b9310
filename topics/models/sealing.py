"""Secrets at rest. A column holds only the sealed form, so no dump, admin page or log line can show one."""

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


def _keys() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])


def seal(secret: str) -> str:
    return _keys().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _keys().decrypt(sealed).decode()
    except InvalidToken:
        raise ImproperlyConfigured(
            "The encryption key is not the one that this database's secrets were stored with. "
            "Restore the data folder's keys.json, or set TOPICMARKET_ENCRYPTION_KEY."
        ) from None
