"""Pages and searches on 2,000,000 records through the API, beside a bare, warm Java consumer loop."""

import random
import statistics
import time
from contextlib import contextmanager
from functools import partial

from bench.common import java_peer, megabytes, p95, report, site, timed

RECORDS, PARTITIONS, ROUNDS = 2_000_000, 6, 5
RARE, HITS = "needle-7c1f", 10
CODECS = {"lz4": "1", "none": "0.5"}  # with the least that each must reach, against Java
START = (int(time.time()) - 3 * 3600) * 1000  # of the records' times, which are a millisecond apart


def fill(broker, name, codec):
    """JSON of about 230 bytes."""
    dice = random.Random(1)
    cities = ("Lisbon", "Leeds", "Lyon", "Austin", "Osaka")
    producer = broker.producer(**{"compression.type": codec, "linger.ms": 50, "queue.buffering.max.messages": 0})
    for number in range(RECORDS):
        note = RARE if number % (RECORDS // HITS) == 123_457 else "leave at the door"
        value = (
            f'{{"order_id":{number},"customer":"{dice.getrandbits(64):016x}","city":"{cities[number % 5]}",'
            f'"channel":"web","total":{dice.getrandbits(14) / 100},"currency":"EUR","note":"{note}",'
            f'"lines":[{{"sku":"SKU-{dice.getrandbits(12)}","quantity":1}},{{"sku":"SKU-1017","quantity":2}}]}}'
        )
        producer.produce(name, value, str(number), number % PARTITIONS, timestamp=START + number)
        number % 100_000 or producer.flush(60)
    assert not producer.flush(60)


def pages(api, topic):
    dice = random.Random(2)
    for what, query in {
        "offset": lambda: f"partition={dice.randrange(PARTITIONS)}&offset={dice.randrange(RECORDS // 7)}",
        "time, oldest first": lambda: f"since={START + dice.randrange(RECORDS - 100)}",
        "time, newest first": lambda: f"until={START + dice.randrange(100, RECORDS)}&order=newest",
    }.items():

        def page(query=query):
            assert len(api.all(f"topics/{topic}/messages/?limit=50&{query()}")) == 50

        times = [timed(page) for _ in range(45)][5:]
        yield what, f"{statistics.median(times):.0f} ms, and {p95(times):.0f} ms at the 95th percentile"


def search(api, topic):
    path, found = f"topics/{topic}/messages/?contains={RARE}", []
    while path:
        page = api.get(path)
        found += page["results"]
        path = page["next"] and page["next"].partition("/api/v1/")[2]
    assert len(found) == HITS


@contextmanager
def java_loop(portal):
    with java_peer(portal, "Search", RARE) as process:

        def loop(name):
            print(name, file=process.stdin, flush=True)
            assert int(process.stdout.readline()) == HITS

        yield loop


def main():
    with site(TOPICMARKET_SWEEP_SECONDS="3600", TOPICMARKET_POLL_SECONDS="3600") as portal:
        api, topics = portal.seller, {}
        for codec in CODECS:
            topics[codec] = api.post("topics/", workspace="seller", name=f"seller.{codec}", partitions=PARTITIONS)["id"]
            api.live(f"topics/{topics[codec]}/")
            fill(portal.broker, f"seller.{codec}", codec)
        (web,) = portal.stack.child("portal web").children()
        idle = megabytes(web, "VmRSS")
        with java_loop(portal) as loop:
            for codec, least in CODECS.items():
                jobs = partial(search, api, topics[codec]), partial(loop, f"seller.{codec}")
                rounds = [[timed(job) for job in jobs] for _ in range(3 + ROUNDS)][3:]
                ours, theirs = map(statistics.median, zip(*rounds, strict=True))
                figure = f"{ours:.0f} ms = {theirs / ours:.2f} times as fast as Java's {theirs:.0f} ms"
                report(f"A search for rare text, compression {codec}", figure, least)
        for codec in CODECS:
            for what, figure in pages(api, topics[codec]):
                report(f"A page of 50 by {what}, compression {codec}", figure, "50 ms")
        report("The web server's peak memory, above idle", f"{megabytes(web, 'VmHWM') - idle:.0f} MB", "200 MB")
