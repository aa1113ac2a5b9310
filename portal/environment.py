"""The data folder and its keys. Everything reaches the settings through environment variables."""

import base64
import json
import os
import secrets
from pathlib import Path

from filelock import FileLock

KEYS = ("TOPICMARKET_SECRET_KEY", "TOPICMARKET_ENCRYPTION_KEY")


def data_dir() -> Path:
    return Path(os.environ.get("TOPICMARKET_DATA") or "data").expanduser().resolve()


def enter(data: str | None = None) -> Path:
    """Make the data folder if it is new, and set this process and its children up to use it."""
    if data:
        os.environ["TOPICMARKET_DATA"] = data
    folder = data_dir()
    os.environ["TOPICMARKET_DATA"] = str(folder)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
    os.umask(0o077)
    for name in ("locks", "logs", "queue"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    if not all(os.environ.get(name) for name in KEYS):
        for name, value in _stored_keys(folder).items():
            os.environ[name] = os.environ.get(name) or value
    return folder


def _stored_keys(folder: Path) -> dict[str, str]:
    path = folder / "keys.json"
    with FileLock(folder / "locks" / "keys"):
        if not path.exists():
            fresh = [secrets.token_urlsafe(50), base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()]
            path.write_text(json.dumps(dict(zip(KEYS, fresh, strict=True)), indent=2))
        return dict(json.loads(path.read_text()))
