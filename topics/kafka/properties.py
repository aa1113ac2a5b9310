"""Java's properties format, in which Kafka's brokers and clients are configured."""

import json
from collections.abc import Mapping


def dumps(settings: Mapping[str, object]) -> str:
    """Pure ASCII. Properties share JSON's escapes for backslashes, line ends and other scripts."""
    escaped = {key: json.dumps(str(value))[1:-1].replace('\\"', '"') for key, value in settings.items()}
    return "".join(f"{key}={value}\n" for key, value in escaped.items())
