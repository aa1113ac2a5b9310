"""Light traffic on the demo's topics, sent and read with the workspaces' own credentials."""

import itertools
import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from portal.local import demo
from topics.kafka import demo_clients
from topics.kafka.values import Login
from topics.models import Credential
from topics.models.sealing import unseal

_dice = random.Random()  # noqa: S311
_CITIES = ("Lisbon", "Leeds", "Lyon", "上海", "Austin", "Osaka")


def _checkout(number: int) -> dict[str, object]:
    lines = [{"sku": f"SKU-{_dice.randint(1000, 1080)}", "quantity": _dice.randint(1, 3)} for _ in range(2)]
    channel = _dice.choice(("web", "web", "app", "store"))
    return {"order_id": number, "channel": channel, "total": round(_dice.uniform(8, 240), 2), "lines": lines}


_EVENTS: dict[str, Callable[[int], dict[str, object]]] = {
    demo.CHECKOUTS: _checkout,
    demo.CARTS: lambda n: {"cart_id": n, "action": _dice.choice(("add", "add", "remove"))},
    demo.PARCELS: lambda n: {
        "parcel_id": n,
        "city": _dice.choice(_CITIES),
        "status": _dice.choice(("sorted", "delivered")),
    },
    demo.INVOICES: lambda n: {"invoice_id": n, "amount": round(_dice.uniform(8, 240), 2), "currency": "EUR"},
}
_READERS = {"billing.invoicing": demo.CHECKOUTS, "shipping.picking": demo.CHECKOUTS}


def _records(topic: str) -> Iterator[tuple[bytes, bytes]]:
    for number in itertools.count(int(time.time()) % 1_000_000 * 10):
        event = _EVENTS[topic](number) | {"at": datetime.now(UTC).isoformat(timespec="seconds")}
        yield str(number).encode(), json.dumps(event, ensure_ascii=False).encode()
        time.sleep(_dice.uniform(0.5, 2.5))


def _login(name: str) -> Login:
    """Of the workspace whose prefix `name` has."""
    ready = Credential.objects.filter(cluster__slug="local", state=Credential.State.READY)
    credential = ready.filter(workspace__slug=name.partition(".")[0]).latest("pk")
    return replace(
        credential.cluster.login(), username=credential.username, password=unseal(credential.sealed_password)
    )


def _keep_going(job: Callable[[], None]) -> None:
    """People trying the demo revoke rights and delete topics, and the traffic just waits for better times."""
    while True:
        try:
            job()
        except (demo_clients.ClientError, Credential.DoesNotExist):
            time.sleep(15)


def run() -> None:
    jobs: list[Callable[[], None]] = []
    for topic in _EVENTS:
        jobs.append(lambda topic=topic: demo_clients.produce(_login(topic), topic, _records(topic)))  # type: ignore[misc]
    for group, source in _READERS.items():
        jobs.append(lambda group=group, source=source: demo_clients.consume(_login(group), source, group))  # type: ignore[misc]
    threads = [threading.Thread(target=_keep_going, args=[job], daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    threads[0].join()
