"""The real `relay` process, beside exactly-once Kafka Streams and a Java thread for each partition."""

import itertools
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress

import requests
from confluent_kafka import Consumer, KafkaException, TopicPartition

from bench.common import java_peer, megabytes, p95, report, site
from portal.local.ports import free_block
from tests.support.waiting import eventually

RECORDS, PARTITIONS, TURNS = 4_000_000, 6, 5
RULES = {  # each matches a quarter of the records
    "equals": [("channel", "=", "app")],
    "like": [("customer", "like", "x")],
    "nested": [("lines.quantity", "=", "3")],
    "ten-routes": [("shop", "=", f"s{number}") for number in range(10)],
}
_numbers = itertools.count()


def fill(broker):
    """JSON of about 230 bytes."""
    dice = random.Random(1)
    producer = broker.producer(**{"compression.type": "lz4", "linger.ms": 50, "queue.buffering.max.messages": 0})
    for number in range(RECORDS):
        turn = dice.getrandbits(2)
        value = (
            f'{{"order_id":{number},"customer":"{dice.getrandbits(32):08x}{"xyzw"[turn]}{dice.getrandbits(32):08x}",'
            f'"shop":"s{dice.randrange(40)}","channel":"{("app", "web", "store", "phone")[turn]}","currency":"EUR",'
            f'"total":{dice.getrandbits(14) / 100},"note":"leave at the door",'
            f'"lines":[{{"sku":"SKU-{dice.getrandbits(12)}","quantity":1}},{{"sku":"SKU-1017","quantity":{turn}}}]}}'
        )
        producer.produce("seller.in", value, str(number))
        number % 100_000 or producer.flush(60)
    assert not producer.flush(60)


def forwarding_rate(broker, group):
    """Between the second commit and the last but one, so that neither side's start counts."""
    marks, places = {0: 0}, [TopicPartition("seller.in", number) for number in range(PARTITIONS)]
    deadline = time.perf_counter() + 120
    with closing(Consumer(broker.settings() | {"group.id": group, "isolation.level": "read_uncommitted"})) as onlooker:
        while max(marks) < RECORDS:
            assert time.perf_counter() < deadline, f"{group} has stalled"
            time.sleep(0.02)
            with suppress(KafkaException):  # the coordinator is still loading
                marks.setdefault(
                    sum(max(each.offset, 0) for each in onlooker.committed(places, 60)), time.perf_counter()
                )
    first, *_, last = sorted(marks)[2:-1]
    return (last - first) / (marks[last] - marks[first])


def received(url):
    count, last = requests.get(url).text.split()
    return int(count), float(last)


def pushing_rate(url, warming=2):
    before = received(url)[0]
    eventually(lambda: received(url)[0] > before, 60)
    time.sleep(warming)
    (first, began), _, (last, ended) = received(url), time.sleep(5), received(url)
    return (last - first) / (ended - began)


class Bench:
    def __init__(self, portal, url):
        self.api, self.broker, self.url, self.process = (
            portal.seller,
            portal.broker,
            url,
            portal.stack.child("portal relay"),
        )
        portal.admin.post("push-hosts/", host="127.0.0.1")
        self.topics, self.peak = {}, 0
        for name in ("in", "quiet", *(f"out{number}" for number in range(10)), "echo"):
            partitions = 1 if name == "echo" else PARTITIONS
            self.topics[name] = self.api.post(
                "topics/", workspace="seller", name=f"seller.{name}", partitions=partitions
            )["id"]
        self.api.live(f"topics/{self.topics['echo']}/")

    def start(self, kind, source, routes, **fields):
        body = {"workspace": "seller", "name": f"relay{next(_numbers)}", "start_from": "earliest", "routes": routes}
        made = self.api.post(f"{kind}/", source=self.topics[source], **body | fields)
        return self.api.post(f"{kind}/{made['id']}/start/")

    @contextmanager
    def ours(self, kind, *arguments, **fields):
        relay = self.start(kind, *arguments, **fields)
        yield relay
        self.api.delete(f"{kind}/{relay['id']}/")
        time.sleep(1.5)

    @staticmethod
    @contextmanager
    def theirs(peer, job):
        print(job, file=peer.stdin, flush=True)
        yield
        print(file=peer.stdin, flush=True)
        peer.stdout.readline()

    def streams(self, peer, rule, threads):
        with self.theirs(peer, f"{rule} {(group := f'seller.streams{next(_numbers)}')} {threads}"):
            return forwarding_rate(self.broker, group)

    def relay(self, routes):
        with self.ours("forwards", "in", routes) as relay, ThreadPoolExecutor() as pool:
            rate = pool.submit(forwarding_rate, self.broker, relay["group"])
            while not wait([rate], 0.5).done:
                with suppress(OSError, TypeError):  # a helper has just ended
                    sizes = [megabytes(each, "VmHWM") for each in (self.process, *self.process.children())]
                    self.peak = max(self.peak, sum(sizes))
            return rate.result()

    def forwarding(self, peer):
        self.streams(peer, "equals", 1)  # to warm it
        threads = max((1, 2), key=lambda count: self.streams(peer, "equals", count))
        for rule, conditions in RULES.items():
            routes = [
                {
                    "destination": self.topics[f"out{number}"],
                    "conditions": [{"field": field, "op": op, "values": value}],
                }
                for number, (field, op, value) in enumerate(conditions)
            ]
            turns = [(self.relay(routes), self.streams(peer, rule, threads)) for _ in range(TURNS)]
            compare(f"Forwarding, {rule}", *map(statistics.median, zip(*turns, strict=True)), "1.5")
        ours, theirs = self.peak, megabytes(peer, "VmHWM")
        report(
            "Peak memory, with the helpers",
            f"{ours:.0f} MB = {ours / theirs:.2f} of Streams' {theirs:.0f} MB, on {threads} threads",
            "0.5",
        )

    def pushing(self, peer):
        java = {}
        for path in ("instant", "slow"):
            with self.theirs(peer, f"push {self.url}/{path}"):
                java[path] = pushing_rate(self.url, 10 if path == "instant" else 2)
        for what, path, batch_size, target in (
            ("a receiver that takes 10 ms", "slow", None, "10"),
            ("an instant receiver", "instant", None, ""),
            ("an instant receiver, in batches of 100", "instant", 100, "2"),
        ):
            with self.ours("pushes", "in", [{"url": f"{self.url}/{path}"}], batch_size=batch_size):
                compare(f"Push to {what}", pushing_rate(self.url), java[path], target)

    def low_traffic(self):
        producer, pushed, forwarded = self.broker.producer(**{"linger.ms": 0}), [], []
        with (
            self.ours("pushes", "quiet", [{"url": f"{self.url}/instant"}]),
            self.ours("forwards", "quiet", [{"destination": self.topics["echo"]}]),
            closing(Consumer(self.broker.settings() | {"group.id": "unused"})) as consumer,
        ):
            consumer.assign([TopicPartition("seller.echo", 0, 0)])
            for _ in range(25):
                time.sleep(random.uniform(0.1, 0.7))
                began = time.time()
                producer.produce("seller.quiet", '{"order_id":1}')
                assert consumer.poll(30)
                forwarded.append((time.time() - began) * 1000)
                pushed.append((eventually(lambda: (last := received(self.url)[1]) > began and last) - began) * 1000)  # noqa: B023
        for what, times, target in (("pushed", pushed[3:], "100 ms"), ("forwarded", forwarded[3:], "1000 ms")):
            figure = f"{statistics.median(times):.0f} ms, and {p95(times):.0f} ms at the 95th percentile"
            report(f"At low traffic a record is {what} in", figure, target)

    def idling(self):
        for _ in range(50):
            self.start("pushes", "quiet", [{"url": f"{self.url}/instant"}])
            self.start("forwards", "quiet", [{"destination": self.topics["echo"]}])
        eventually(
            lambda: time.sleep(1) or all(r["read"] for k in ("pushes/", "forwards/") for r in self.api.all(k)), 90
        )
        time.sleep(3)
        self.process.cpu_percent()
        time.sleep(20)
        figure = f"{megabytes(self.process, 'VmRSS'):.0f} MB and {self.process.cpu_percent():.1f}% of a core"
        report("100 idle relays", figure, "500 MB and 10%")


def compare(what, ours, theirs, target):
    report(what, f"{ours:,.0f} a second = {ours / theirs:.2f} times Java's {theirs:,.0f}", target)


def main():
    port = free_block(12900, 1)
    with (
        site(TOPICMARKET_SWEEP_SECONDS="3600", TOPICMARKET_POLL_SECONDS="3600") as portal,
        subprocess.Popen([sys.executable, "-m", "bench.receiver", str(port)], stdout=subprocess.PIPE) as receiver,
    ):
        try:
            receiver.stdout.readline()
            bench = Bench(portal, f"http://127.0.0.1:{port}")
            fill(portal.broker)
            with java_peer(portal, "Relay", options=["-Xmx384m", "-XX:+UseParallelGC"]) as peer:
                bench.forwarding(peer)
                bench.pushing(peer)
            bench.low_traffic()
            bench.idling()
        finally:
            receiver.terminate()
