"""Keeps connections open between uses, since logging in costs more than most calls."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from topics.kafka.values import Login
from topics.kafka.wire import REQUEST_SECONDS, Wire

_idle: defaultdict[str, list[Wire]] = defaultdict(list)
_MOST_IDLE = 4  # one that has served a search holds a large buffer
_guard = threading.Lock()
os.register_at_fork(after_in_child=_idle.clear)


@contextmanager
def borrow(login: Login, patience: float = REQUEST_SECONDS) -> Iterator[Wire]:
    wire = _take(login) or Wire(login)
    wire.patience = patience
    try:
        yield wire
    except BaseException:
        wire.close()
        raise
    with _guard:
        if len(_idle[login.cluster_id]) < _MOST_IDLE:
            _idle[login.cluster_id].append(wire)
            return
    wire.close()


def _take(login: Login) -> Wire | None:
    with _guard:
        wires = _idle[login.cluster_id]
        while wires:
            wire = wires.pop()
            if wire.login == login:
                return wire
            wire.close()  # the cluster's connection was edited
    return None
