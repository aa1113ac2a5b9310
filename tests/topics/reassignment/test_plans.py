import json

import pytest
from django.core.exceptions import ValidationError

from topics.reassignment.plans import RateField, as_text, parse_plan, rate_text

PLAN = {("a.b", 0): [2, 1], ("a.b", 1): [1, 3]}
TEXT = as_text(PLAN)


def entry(**changes):
    return {"partitions": [{"topic": "a", "partition": 0, "replicas": [1]} | changes]}


@pytest.mark.parametrize(
    "typed",
    [
        json.loads(TEXT),
        f"```json\n{TEXT}\n```\n",
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        json.dumps(json.loads(TEXT), indent=4).replace(" ", "\u00a0"),
        TEXT.replace('"topic"', "“topic”").replace(",", "，").replace(":", "："),
        TEXT.replace("]}", '],"log_dirs":["any","any"]}', 1),
    ],
)
def test_a_plan_is_taken_as_people_paste_it(typed):
    assert parse_plan(typed) == (PLAN, {})


def test_all_that_kafkas_tool_prints_gives_the_plan_and_the_layout_it_was_made_from():
    before = json.dumps(entry(log_dirs=["/var/lib/kafka"]))
    text = f"Current partition replica assignment\n{before}\n\nProposed partition reassignment configuration\n{TEXT}"
    assert parse_plan(text) == (PLAN, {("a", 0): [1]})


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        (TEXT.replace("\n]}", ",\n]}"), "Line 3"),
        ("[" * 100_000, "nested"),
        ("9" * 5000, "number"),
        (" " * 2_000_001, "at most"),
        ({"partitions": entry()["partitions"] * 10_001}, "at most 10000"),
        ({"partitions": []}, "one partition or more"),
        ([1], "one partition or more"),
        (entry() | {"version": 2}, "version"),
        ({"partitions": entry()["partitions"] * 2}, "a-0: It is in the plan twice"),
        (TEXT.replace('"partition":1', '"partition":1,"partition":2'), "twice"),
        ({"partitions": [7]}, "Entry 1"),
        (entry(topic="a b"), "Entry 1"),
        (entry(partition="0"), "Entry 1"),
        (entry(partition=True), "Entry 1"),
        (entry(replicas=[]), "a-0"),
        (entry(replicas=[1.0]), "a-0"),
        (entry(replicas=[2**31]), "a-0"),
        (entry(replicas=[1, 2, 1]), "a-0: Broker 1 is repeated"),
        (entry(replica=[1]), "replica"),
        (entry(log_dirs=["/data"]), "log directories"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_plan_is_refused_with_its_cause(typed, named):
    with pytest.raises(ValidationError, match=named):
        parse_plan(typed)


@pytest.mark.parametrize(
    ("typed", "rate"),
    [("0", 0), ("1,000,000", 10**6), ("50 MB/s", 50 << 20), ("50m", 50 << 20), ("1.5GiB", 3 << 29), ("５ｋＢ", 5120)],
)
def test_a_rate_is_taken_with_or_without_a_unit_and_can_be_typed_back(typed, rate):
    assert RateField().clean(typed) == rate
    assert not rate or RateField().clean(rate_text(rate)) == rate


@pytest.mark.parametrize("typed", ["", "-1", "1.000", "1,5 MB", "50 Mb/s", "50 Mbps", "fast", "9" * 30])
def test_a_rate_that_could_mean_two_things_or_none_is_refused(typed):
    with pytest.raises(ValidationError):
        RateField().clean(typed)
