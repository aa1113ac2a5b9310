import csv
import io
import json
import random
import re
import subprocess
import time
from itertools import islice
from urllib.parse import quote, urlencode

import pytest

from tests.support.java import java
from tests.support.waiting import eventually

TEN = 1_799_000_000_000 // 3_600_000 * 3_600_000 + 10 * 365 * 86_400_000  # far ahead, so that retention spares them
HOUR = 3_600_000
NAME = "orders.events"


@pytest.fixture
def topic(world):
    return world.topic(config={"message.timestamp.after.max.ms": 2**62})


def pages(person, topic, query=""):
    path = f"topics/{topic}/messages/?{query}"
    while path:
        page = person.get(path)
        yield page
        path = page["next"] and page["next"].partition("/api/v1/")[2]


def everything(person, topic, query=""):
    return [row for page in pages(person, topic, query) for row in page["results"]]


def values(person, topic, query=""):
    return [row["value"] for row in everything(person, topic, query)]


def exported(person, topic, query):
    response = person.client.get(f"/api/v1/topics/{topic}/messages/export/?{query}")
    return b"".join(response.streaming_content).decode("utf-8-sig")


@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_paging_gives_what_a_plain_consumer_reads_in_every_codec(world, broker, codec):
    topic, dice = world.topic(partitions=4), random.Random(1)
    records = [
        {"key": str(n), "value": f'{{"n":{n},"pad":"{"x" * dice.randrange(900)}"}}', "partition": dice.randrange(3)}
        for n in range(3000)
    ]
    broker.fill(NAME, records, **{"compression.type": codec, "batch.num.messages": 170})
    expected = sorted((m.partition(), m.offset(), m.timestamp()[1], m.value().decode()) for m in broker.records(NAME))
    for order in ("oldest", "newest"):
        found = everything(world.developer, topic, f"order={order}&limit=233")
        assert sorted((r["partition"], r["offset"], r["timestamp_ms"], r["value"]) for r in found) == expected
        times = [row["timestamp_ms"] for row in found]
        assert times == sorted(times, reverse=order == "newest")
        assert len(values(world.developer, topic, f'order={order}&contains="n":29')) == 111
    assert broker.groups() == []


def test_what_javas_producer_compresses_is_read(world, broker, topic, tmp_path):
    (tmp_path / "p").write_text(world.connection("orders")["snippets"]["properties"])
    where = ["--bootstrap-server", broker.connection()["bootstrap_servers"], "--topic", NAME]
    command = java("org.apache.kafka.tools.ConsoleProducer", *where, "--command-config", tmp_path / "p")
    lines = [f"line {n} {'y' * 90}" for n in range(2000)]
    options = ["--compression-codec", "snappy", "--batch-size", "200000"]
    subprocess.run([*command, *options], input="\n".join(lines), text=True, check=True, capture_output=True)
    assert values(world.owner, topic, "limit=1000") == lines


def test_only_committed_records_show_and_a_marker_at_the_end_holds_nothing_up(world, broker, topic):
    producer = broker.producer(**{"transactional.id": "t"})
    producer.init_transactions(20)
    for batch, end in ((["a", "b"], "commit"), (["x"], "abort"), (["c"], "commit"), (["y"], "abort"), (["z"], None)):
        producer.begin_transaction()
        for value in batch:
            producer.produce(NAME, value)
        producer.flush()
        if end:
            getattr(producer, f"{end}_transaction")(20)
    for order, expected in (("oldest", ["a", "b", "c"]), ("newest", ["c", "b", "a"])):
        (page,) = pages(world.owner, topic, f"order={order}")
        assert ([row["value"] for row in page["results"]], page["partial"]) == (expected, False)
    assert values(world.owner, topic, "contains=x") == []
    assert "marker" in world.owner.get(f"topics/{topic}/messages/0/2/", 400)["offset"][0]
    producer.abort_transaction(20)


def test_a_compacted_log_with_gaps_is_read_whole(world, broker):
    topic = world.topic(compacted=True)
    for key, value in {"segment.ms": "100", "min.cleanable.dirty.ratio": "0.0"}.items():
        broker.configure(NAME, key, value)
    broker.fill(NAME, [{"key": str(n % 5 if n % 100 else n), "value": str(n)} for n in range(1000)])

    def compacted():
        time.sleep(0.5)
        broker.fill(NAME, [{"key": "roll", "value": "roll"}])
        return len(broker.records(NAME)) < 100

    eventually(compacted, 60)
    expected = [each.value().decode() for each in broker.records(NAME) if each.key() != b"roll"]
    for order, step in (("oldest", 1), ("newest", -1)):
        assert [v for v in values(world.owner, topic, f"order={order}&limit=4") if v != "roll"][::step] == expected


def test_a_time_range_is_found_at_once_and_a_straggler_is_not_lost(world, broker, topic):
    broker.fill(NAME, [{"value": f"early {n}", "timestamp": TEN + n} for n in range(10)])
    broker.fill(NAME, ({"value": "late", "timestamp": TEN + 2 * HOUR} for _ in range(100_000)))
    query = f"since={TEN - HOUR}&until={TEN + HOUR}&order=newest"
    first = next(pages(world.owner, topic, query))
    assert [row["value"] for row in first["results"]] == [f"early {n}" for n in range(9, -1, -1)]

    broker.fill(NAME, [{"value": "straggler", "timestamp": TEN + HOUR // 2}])
    for order in ("newest", "oldest"):
        found = values(world.owner, topic, query.replace("newest", order))
        assert (len(found), "straggler" in found) == (11, True)


def test_a_shown_time_finds_its_record_in_the_zone_shown(world, broker, topic, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    broker.fill(NAME, [{"value": f"v{n}", "timestamp": TEN + n} for n in range(3)])
    shown = re.findall(r"\d{4}-\d\d-\d\d [\d:.]+ \+08:00", world.owner.page(f"/topics/{topic}/messages/rows/"))[1]
    assert "Asia/Shanghai" in world.owner.page(f"/topics/{topic}/messages/")
    for typed in (shown, shown[:23], shown[:23].replace("-", "/").replace(":", "：")):
        assert values(world.owner, topic, urlencode({"since": typed, "until": typed})) == ["v1"]


def test_a_long_number_keeps_its_last_digit_everywhere(world, broker, topic):
    record = '{"id":9007199254740993}'
    broker.fill(NAME, [record, '{"id":9007199254740992}'])
    assert values(world.owner, topic, "field=id&equals=9007199254740993") == [record]
    assert "9007199254740993" in world.owner.page(f"/topics/{topic}/messages/0/0/")
    assert json.loads(exported(world.owner, topic, "limit=1"))["value"] == record
    assert next(csv.DictReader(io.StringIO(exported(world.owner, topic, "format=csv"))))["value"] == record


def test_binary_null_empty_and_repeated_headers_all_show_as_what_they_are(world, broker, topic):
    headers = [("h", b"1"), ("h", b"\xff"), ("n", None)]
    broker.fill(NAME, ["{}", {"value": b"\xff\xfe\x00A", "headers": headers}, {"value": None}, "", "fffe0041", "=1+1"])
    rows = everything(world.owner, topic)
    assert [(row["value"], row["encoding"]) for row in rows[1:5]] == [
        ("fffe0041", "hex"),
        (None, None),
        ("", "utf-8"),
        ("fffe0041", "utf-8"),
    ]
    assert [(each["key"], each["value"]) for each in rows[1]["headers"]] == [("h", "1"), ("h", "ff"), ("n", None)]
    assert "binary" in world.owner.page(f"/topics/{topic}/messages/0/1/")
    assert world.owner.browser.get(f"/topics/{topic}/messages/0/1/?download=value").content == b"\xff\xfe\x00A"
    assert "'=1+1" in exported(world.owner, topic, "format=csv")


def test_text_is_found_in_keys_values_and_headers_and_a_field_in_arrays(world, broker, topic):
    records = [
        {"key": "a-上海", "value": "1"},
        {"value": "2", "headers": [("city", "上海")]},
        json.dumps({"c": "上海"}),
    ]
    broker.fill(NAME, [*records, '{"data":[{"oid":"4"},{"oid":"5"}]}', '{"data":{"oid":5}}', "<script>5"])
    assert len(values(world.owner, topic, f"contains={quote('上海')}")) == 3
    assert len(values(world.owner, topic, "field=data.oid&equals=5")) == 2
    assert "<script>5" not in world.owner.page(f"/topics/{topic}/messages/rows/")


@pytest.mark.parametrize("offset", [12345, 12010])
def test_a_search_that_runs_out_of_time_says_so_and_goes_on(world, broker, topic, monkeypatch, offset):
    broker.fill(NAME, (f"{n:0200}" for n in range(30_000)), **{"batch.num.messages": 500, "linger.ms": 10_000})
    monkeypatch.setattr("topics.query.search.SECONDS", 0)
    for order in ("oldest", "newest"):
        found = list(islice(pages(world.owner, topic, f"contains=0{offset}&order={order}"), 200))
        assert [row["offset"] for page in found for row in page["results"]] == [offset]
        assert found[0]["partial"] and not found[-1]["partial"]
    assert len(world.audited("topic.queried")) == 2


@pytest.mark.parametrize(
    "shortage",
    [{"search.SECONDS": 0}, {"scanning._MAX_HELD_BYTES": 1}, {"search.SECONDS": 0, "scanning._MAX_HELD_BYTES": 1}],
    ids=["time", "memory", "both"],
)
def test_pages_that_are_short_of_time_or_memory_stay_in_order(world, broker, monkeypatch, shortage):
    topic, dice = world.topic(partitions=4, config={"message.timestamp.after.max.ms": 2**62}), random.Random(2)
    texts = [f"{n}{'!' * (n % 7 == 3)}" for n in range(40)]
    records = [{"value": text, "partition": dice.randrange(3), "timestamp": TEN + n} for n, text in enumerate(texts)]
    broker.fill(NAME, records, **{"batch.num.messages": 4})
    for name, value in shortage.items():
        monkeypatch.setattr(f"topics.query.{name}", value)
    for order, step in (("oldest", 1), ("newest", -1)):
        for query, expected in (("", texts), ("&contains=!", texts[3::7])):
            found = islice(pages(world.owner, topic, f"order={order}&limit=9{query}"), 200)
            assert [row["value"] for page in found for row in page["results"]] == expected[::step]


def test_a_tail_gives_only_what_comes_after(world, broker, topic):
    broker.fill(NAME, ["old"])
    tail = pages(world.owner, topic, "tail=true")
    assert next(tail)["results"] == []
    broker.fill(NAME, ["new"])
    assert [row["value"] for row in next(tail)["results"]] == ["new"]
    assert next(tail)["results"] == []


def test_a_record_of_nine_megabytes_among_small_ones_is_read(world, broker):
    topic = world.topic(partitions=3)
    records = [{"value": "x" * (9_000_000 if n == 4 else 1), "partition": n % 3} for n in range(9)]
    broker.fill(NAME, records, **{"message.max.bytes": 10_000_000})
    for order in ("oldest", "newest"):
        assert sorted(map(len, values(world.owner, topic, f"order={order}"))) == [1] * 8 + [9_000_000]


@pytest.mark.parametrize(
    "query", ["partition=1", "offset=7", "since=31/01/2027", "cursor=x", "equals=1&field=a..b", "limit=0"]
)
def test_a_bad_filter_is_named(world, broker, topic, query):
    broker.fill(NAME, ["one"])
    assert list(world.owner.get(f"topics/{topic}/messages/?{query}", 400)) == [query.split("&")[-1].split("=")[0]]


def test_records_are_for_developers_of_the_owner_or_of_an_unrestricted_consumer(world):
    asset = world.listed()
    path = f"topics/{asset['topic']}/messages/"
    for person in (world.admin, world.retail_admin, world.viewer, world.neighbour):
        person.get(path, 403)
    world.share(asset["topic"], "produce")
    world.share(asset["topic"], "consume", ips=["10.0.0.1"])
    world.neighbour.get(path, 403)
    subscription = world.subscribed(asset)
    cursor = world.subscriber.get(f"{path}?tail=true")["next"].partition("/api/v1/")[2]
    world.curator.post(f"subscriptions/{subscription['id']}/revoke/")
    world.subscriber.get(cursor, 404)
    world.policy(owners_only=True)
    world.developer.get(path, 403)


def test_a_test_message_is_sent_as_the_workspace_to_javas_partition(world, broker):
    topic = world.topic(partitions=6)
    sent = world.developer.post(f"topics/{topic}/messages/", key="k", value="v", headers=[{"key": "a", "value": "b"}])
    broker.fill(NAME, [{"key": "k", "value": "w"}], partitioner="murmur2_random")
    assert [(m.partition(), m.value(), m.headers()) for m in broker.records(NAME)] == [
        (sent["partition"], b"v", [("a", b"b")]),
        (sent["partition"], b"w", None),
    ]
    assert world.owner.submit(f"/topics/{topic}/send/", value="page", headers="a：b") == {}
    world.share(topic, "consume")
    world.neighbour.post(f"topics/{topic}/messages/", 403, value="v")


def test_it_works_on_kafka_3_9(people, old_broker):
    people.register(old_broker)
    topic = people.topic()
    people.owner.post(f"topics/{topic}/messages/", value="v")
    old_broker.commit("orders.g", NAME, {0: 0})
    people.poll()
    assert values(people.owner, topic, "since=2020-01-01") == ["v"]
    assert people.owner.all(f"topics/{topic}/progress/")[0]["lag"] == 1
