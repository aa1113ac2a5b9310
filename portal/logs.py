"""Where logs go. The web server's master uses this too, and it loads no Django."""

import os
from typing import Any

_FORMATS = {
    "text": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "format": "%(levelname)s %(name)s %(message)s %(process)d",
        "rename_fields": {"levelname": "level", "name": "logger"},
        "timestamp": True,
    },
}


def config() -> dict[str, Any]:
    form = "json" if os.environ.get("TOPICMARKET_LOG_FORMAT", "").strip().lower() == "json" else "text"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"own": _FORMATS[form]},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "own"}},
        "root": {"handlers": ["console"], "level": os.environ.get("TOPICMARKET_LOG_LEVEL", "WARNING").upper()},
        "loggers": {
            "axes": {"level": "ERROR"},  # it logs the user names that were tried, which are sometimes passwords
            "django.request": {"level": "ERROR"},
            "gunicorn.access": {"level": "WARNING"},  # a URL can hold a reset link, or what was searched for
            "gunicorn.error": {"level": "WARNING", "propagate": True},
            "kombu.connection": {"level": "ERROR"},
            "kafka": {"level": "CRITICAL"},  # it logs whole requests, logins included
        },
    }
