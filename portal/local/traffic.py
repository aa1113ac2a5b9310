"""Light traffic on the demo's topics, sent and read with the workspaces' own credentials."""

import itertools
import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from portal.local import demo
from portal.local.company import TOPICS, event_of
from topics.kafka import demo_clients
from topics.kafka.values import Login
from topics.models import Credential
from topics.models.sealing import unseal
from workspaces.background import send_on_commit

_dice = random.Random()  # noqa: S311
_AT_ONCE = 60  # records, so that there is something to look at from the start
_STOPPED = "orders.nightly-report"  # a group that reads a little and leaves, so its lag grows


def _records(topic: str) -> Iterator[tuple[bytes, bytes]]:
    first, pace = int(time.time()) % 1_000_000 * 10, 1 if "readers" in TOPICS[topic] else 4
    for number in itertools.count(first):
        event = event_of(topic, number)
        yield str(next(iter(event.values()))).encode(), json.dumps(event, ensure_ascii=False).encode()
        if number > first + _AT_ONCE * (pace == 1):
            time.sleep(pace * _dice.uniform(0.5, 2.5))


def _login(name: str) -> Login:
    """Of the workspace whose prefix `name` has."""
    ready = Credential.objects.filter(cluster__slug="local", state=Credential.State.READY)
    credential = ready.filter(workspace__slug=name.partition(".")[0]).latest("pk")
    return replace(
        credential.cluster.login(), username=credential.username, password=unseal(credential.sealed_password)
    )


def _produce(topic: str) -> None:
    demo_clients.produce(_login(topic), topic, _records(topic))


def _consume(topic: str, group: str, most: int | None = None) -> None:
    demo_clients.consume(_login(group), topic, group, most)


def _keep_trying(job: Callable[[], None]) -> None:
    """People trying the demo revoke rights and delete topics, and the traffic just waits for better times."""
    while True:
        with suppress(demo_clients.ClientError, Credential.DoesNotExist):
            return job()
        time.sleep(15)


def run() -> None:
    jobs = [partial(_produce, topic) for topic in TOPICS]
    jobs += [partial(_consume, topic, group) for topic, plan in TOPICS.items() for group in plan.get("readers", ())]
    jobs.append(partial(_consume, demo.CHECKOUTS, _STOPPED, _AT_ONCE // 2))
    threads = [threading.Thread(target=_keep_trying, args=[job], daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    for _ in range(2):  # so that rates and lag show before the scheduler's first polls
        time.sleep(3)
        send_on_commit("progress.poll_all")
    threads[0].join()
