"""Delivering over HTTP. All of this runs on the process's one event loop."""

import asyncio
import base64
import hashlib
import hmac
import itertools
import math
import random
import socket
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import quote

import aiohttp
import uvloop
from django.utils.translation import gettext as _
from yarl import URL

from topics.kafka.taking import Message
from topics.models.sealing import unseal
from topics.relays import hosts
from topics.relays.allowing import not_allowed
from topics.relays.models import Relay, Route
from topics.relays.routing import targets_of
from topics.relays.running.session import Job

_FIRST_WAIT, _LONGEST_WAIT, _LONGEST_RETRY_AFTER = 0.25, 30.0, 3600.0
_REFUSALS, _REFUSALS_OF_A_BATCH = 6, 2
_DOWN = {0, 408, 425, 429, 502, 503, 504}  # these say nothing about the record, so it is tried for good
_BATCH_BYTES = 1024 * 1024


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="pushes", daemon=True).start()
    return loop


@dataclass(slots=True)
class Parcel:
    """A record on its way. Only the event loop changes it, and it is done when nothing is `left`."""

    message: Message
    body: bytes
    content_type: str
    targets: Sequence[str]
    left: int
    reason: str = ""  # why it becomes a dead letter
    refused_by: tuple[str, ...] = ()


def retry_after(text: str, now: float) -> float:
    """Seconds, or an HTTP date. What is neither asks for no wait."""
    try:
        seconds = int(text) if text.strip().isdecimal() else parsedate_to_datetime(text).timestamp() - now
    except ValueError:
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


class _Receiver:
    def __init__(self, job: Job, target: str, route: Route) -> None:
        self.target, self.origin, self.url = target, route.origin, URL(route.url, encoded=True)
        self.host, self.allowed = hosts.host_of(route.url), job.allowed_hosts
        self.prefix = f"msg_{job.relay.token}{hashlib.sha256(target.encode()).hexdigest()[:8]}"
        self.headers = {"user-agent": "topicmarket", "topicmarket-topic": job.relay.source.name, **route.headers()}
        self.timeout = aiohttp.ClientTimeout(total=job.relay.timeout, ceil_threshold=math.inf)
        self.not_before, self.opened, self.barred = 0.0, False, False
        self.session: aiohttp.ClientSession | None = None

    def _socket(self, address: Any) -> socket.socket:
        """Each address is checked just before it is connected to."""
        if not hosts.may_connect(self.host, address[4][0], self.allowed):
            self.barred = True
            raise PermissionError
        self.opened = True
        return socket.socket(*address[:3])

    async def post(self, body: bytes, headers: dict[str, str]) -> int:
        if self.session is None:
            connector = aiohttp.TCPConnector(limit=0, socket_factory=self._socket)
            self.session = aiohttp.ClientSession(
                connector=connector, cookie_jar=aiohttp.DummyCookieJar(), timeout=self.timeout, auto_decompress=False
            )
        async with self.session.post(self.url, data=body, headers=headers, allow_redirects=False) as response:
            if not response.content.at_eof():
                await response.content.read(65_536)  # so that the connection can be used again
            if response.status >= 400 and (text := response.headers.get("Retry-After")):
                self.not_before = max(self.not_before, time.monotonic() + retry_after(text, time.time()))
            return response.status


class Courier:
    """Records wait in lanes. A lane has one request in flight, and a key always takes the same lane."""

    def __init__(self, job: Job, share: float) -> None:
        """`share` is this process's part of the partitions, and so of the rate."""
        self.job, self.relay, self.halt = job, job.relay, ""
        routes = list(job.relay.routes.all())
        named = list(zip(targets_of(routes, as_agent=job.relay.as_agent), routes, strict=True))
        self._receivers = {target: _Receiver(job, target, route) for target, route in reversed(named)}
        key = base64.b64decode(unseal(job.relay.sealed_secret).removeprefix("whsec_"))
        self._signer = hmac.new(key, digestmod="sha256")  # a copy of it is quicker than a new one
        self._by_partition = job.relay.order == Relay.Order.PARTITION or job.relay.source.ordered
        self._gap = 1 / (job.relay.rate_limit * share) if job.relay.rate_limit else 0
        self._next_slot, self._closing, self._in_flight = 0.0, False, 0
        self._lanes: dict[tuple[str, int], deque[tuple[Parcel, str]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns = itertools.count()

    def add(self, parcels: list[Parcel]) -> None:
        lanes, width, by_partition, as_agent = (
            self._lanes,
            self.relay.concurrency,
            self._by_partition,
            self.relay.as_agent,
        )
        for parcel in parcels:
            key = parcel.message.partition if by_partition else parcel.message.key
            number = (next(self._turns) if key is None else hash(key)) % width
            for target in parcel.targets:
                # The agent calls a record's receivers one after the other.
                if (lane := lanes.get(name := ("" if as_agent else target, number))) is None:
                    lane = lanes[name] = deque()
                    self._tasks.add(task := event_loop().create_task(self._drain(name, lane)))
                    task.add_done_callback(self._ended)
                lane.append((parcel, target))

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.halt = _("A request could not be made: %s.") % type(error).__name__

    async def _drain(self, name: tuple[str, int], lane: deque[tuple[Parcel, str]]) -> None:
        most = self.relay.batch_size or 1
        while lane and not self._closing:
            parcel, target = lane.popleft()
            parcels, size = [parcel], len(parcel.body)
            while lane and len(parcels) < most and (size := size + len(lane[0][0].body)) < _BATCH_BYTES:
                parcels.append(lane.popleft()[0])
            await self._deliver(self._receivers[target], parcels)
        del self._lanes[name]

    async def _deliver(self, receiver: _Receiver, parcels: list[Parcel]) -> None:
        """Until they are taken or given up on. A batch that is refused is halved, to find the record at fault."""
        body, headers = self._request(receiver, parcels)
        wait, refusals = _FIRST_WAIT, 0
        while True:
            if self._gap or receiver.not_before:
                await self._turn(receiver)
            if self._closing:
                return
            status, trouble = await self._attempt(receiver, body, headers)
            refusals += bool(trouble) and status not in _DOWN
            if not trouble or refusals >= (_REFUSALS if len(parcels) == 1 else _REFUSALS_OF_A_BATCH):
                break
            self.job.tally.note(trouble)
            await asyncio.sleep(wait * random.uniform(0.9, 1.1))  # noqa: S311
            wait = min(wait * 2, _LONGEST_WAIT)
        if trouble and len(parcels) > 1:
            for half in (parcels[: len(parcels) // 2], parcels[len(parcels) // 2 :]):
                await self._deliver(receiver, half)
            return
        for parcel in parcels:
            if trouble:
                parcel.reason, parcel.refused_by = trouble, (*parcel.refused_by, receiver.target)
            parcel.left -= 1

    async def _turn(self, receiver: _Receiver) -> None:
        while True:
            now = time.monotonic()
            slot = max(self._next_slot, now)
            self._next_slot = slot + self._gap
            await asyncio.sleep(max(slot, receiver.not_before) - now)
            if receiver.not_before <= slot:
                return

    def _request(self, receiver: _Receiver, parcels: list[Parcel]) -> tuple[bytes, dict[str, str]]:
        """The ID follows from the records alone, so it is the same on every retry and after a restart."""
        first = parcels[0]
        if self.relay.batch_size:
            places = repr([(each.message.partition, each.message.offset) for each in parcels])
            own = {"webhook-id": f"{receiver.prefix}_{hashlib.sha256(places.encode()).hexdigest()[:24]}"}
            body = b"[%b]" % b",".join([each.body for each in parcels])
        else:
            body, partition, offset = first.body, str(first.message.partition), str(first.message.offset)
            own = {
                "webhook-id": f"{receiver.prefix}_{partition}_{offset}",
                "topicmarket-partition": partition,
                "topicmarket-offset": offset,
            }
            if (key := first.message.key) is not None and len(key) <= 1000:
                own["topicmarket-key"] = quote(key)
        return body, {"content-type": first.content_type, **receiver.headers, **own}

    async def _attempt(self, receiver: _Receiver, body: bytes, headers: dict[str, str]) -> tuple[int, str]:
        """The status, or 0 for no answer, and what went wrong."""
        stamp = headers["webhook-timestamp"] = str(int(time.time()))
        signer = self._signer.copy()
        signer.update(f"{headers['webhook-id']}.{stamp}.".encode() + body)
        headers["webhook-signature"] = f"v1,{base64.b64encode(signer.digest()).decode()}"
        self._in_flight += 1
        try:
            status = await receiver.post(body, headers)
        except (aiohttp.ClientError, OSError) as error:
            if receiver.barred and not receiver.opened:
                self.halt = not_allowed(receiver.host)
            facts = {"url": receiver.origin, "why": type(error).__name__}
            return 0, _("%(url)s did not answer (%(why)s).") % facts
        finally:
            self._in_flight -= 1
        if status == 200 or (200 < status < 300 and not self.relay.as_agent):
            return status, ""
        return status, _("%(url)s answered with the status %(status)d.") % {"url": receiver.origin, "status": status}

    async def close(self, grace: float) -> None:
        """Requests in flight get a moment to end, which spares their receivers a repeat."""
        self._closing, deadline = True, time.monotonic() + grace
        while self._in_flight and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for receiver in self._receivers.values():
            if receiver.session:
                await receiver.session.close()
