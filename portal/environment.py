"""The data folder and its keys. Everything reaches the settings through environment variables."""

import base64
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from portal.local import StartError

SECRET_KEY, ENCRYPTION_KEY = KEYS = ("TOPICMARKET_SECRET_KEY", "TOPICMARKET_ENCRYPTION_KEY")


def data_dir() -> Path:
    return Path(os.environ.get("TOPICMARKET_DATA") or "data").expanduser().resolve()


def new_keys() -> dict[str, str]:
    return {
        SECRET_KEY: secrets.token_urlsafe(50),
        ENCRYPTION_KEY: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
    }


def enter(data: str | None = None, *, make_keys: bool = True) -> Path:
    """Make the data folder if it is new, and set this process and its children up to use it."""
    if data:
        os.environ["TOPICMARKET_DATA"] = data
    folder = data_dir()
    os.environ["TOPICMARKET_DATA"] = str(folder)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
    os.umask(0o077)
    for name in ("locks", "logs", "queue"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    if missing := [name for name in KEYS if not os.environ.get(name)]:
        with FileLock(folder / "locks" / "keys"):
            if not stored_keys():
                if not make_keys or (folder / "db.sqlite3").exists():
                    raise StartError(
                        f"There are no keys. Set {' and '.join(missing)}, or put keys.json back into {folder}. "
                        "For a new portal, `topicmarket keys` prints a pair."
                    )
                store_keys(new_keys())
        os.environ.update({name: stored_keys()[name] for name in missing})
    if len(os.environ[SECRET_KEY]) < 32:
        raise StartError(f"{SECRET_KEY} needs at least 32 characters. `topicmarket keys` prints one.")
    if not re.fullmatch(r"\s*([\w-]{43}=[,\s]*)+", os.environ[ENCRYPTION_KEY], re.ASCII):
        raise StartError(f"{ENCRYPTION_KEY} is no encryption key. `topicmarket keys` prints one.")
    return folder


def stored_keys() -> dict[str, str]:
    path = data_dir() / "keys.json"
    return dict(json.loads(path.read_text())) if path.exists() else {}


def store_keys(keys: dict[str, str]) -> None:
    with (draft := data_dir() / "keys.draft").open("w") as file:
        json.dump(keys, file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(data_dir() / "keys.json")


@contextmanager
def alone(advice: str) -> Iterator[None]:
    """While this lasts, no `up` runs on the data folder."""
    lock = FileLock(data_dir() / "locks" / "up", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise StartError(f"Topic Market is running on {data_dir()} already. {advice}") from None
    try:
        yield
    finally:
        lock.release()
