"""Finding free ports, and naming taken ones."""

import socket

from portal.local import StartError


def is_free(port: int, host: str = "127.0.0.1") -> bool:
    try:
        require_free(port, "", host)
    except StartError:
        return False
    return True


def require_free(port: int, advice: str, host: str = "127.0.0.1") -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0].lower()
        raise StartError(f"Can't listen on port {port} of {host}: {reason}. {advice}") from None


def free_block(start: int, size: int) -> int:
    """The first port of `size` free ones in a row, at or after `start`."""
    for first in range(start, 65536 - size, size):
        if all(is_free(port) for port in range(first, first + size)):
            return first
    raise StartError(f"There are no {size} free ports from {start} on.")
