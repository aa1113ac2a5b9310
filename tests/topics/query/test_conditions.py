import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topics.query.conditions import OPERATORS, Condition, Reader, needles_of
from topics.query.showing import visible


def holds(record, field, op, *values):
    """Searches ask for one record and relays for many, and both must say the same."""
    condition = Condition(field, op, values)
    reader = Reader([condition])
    row, other = reader.read(json.dumps(record).encode()), reader.read(b"{}")
    verdict = reader.test(condition)(row)
    for conditions in ([condition], [condition] * 2):
        assert list(map(bool, reader.bulk_test(conditions)([row, row]))) == [verdict, verdict]
        assert list(map(bool, reader.bulk_test(conditions)([row, other]))) == [verdict, False]
    return verdict


@pytest.mark.parametrize(
    ("value", "op", "values", "expected"),
    [
        (5, "=", ["5"], True),
        ("5", "=", ["5"], True),
        (5.0, "in", ["4", "5"], True),
        (True, "=", ["1"], False),
        (True, "=", ["true"], True),
        ([1, [2]], "=", ["2"], True),
        ([1, 2], "not in", ["2"], False),
        ("x", "not in", ["y"], True),
        ([], "not in", ["y"], False),
        ("a.c", "like", ["."], True),
        ("abc", "like", ["b%"], False),
        (1234, "like", ["1%4"], True),
    ],
)
def test_a_condition(value, op, values, expected):
    assert holds({"a": [{"b": value}]}, "a.b", op, *values) is expected
    assert holds({"a": value}, "a", op, *values) is expected
    assert not holds({"c": value}, "a", op, *values)


PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map(".".join)
PLAIN = st.sampled_from(["x", "y", 1, 1.0, 2, True, None])
VALUES = st.recursive(PLAIN, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner))


@settings(max_examples=400)
@given(st.lists(st.fixed_dictionaries({"a": VALUES}), max_size=4), PATHS, PATHS, st.sampled_from(OPERATORS))
def test_records_of_any_shapes_get_together_what_each_gets_alone(records, path, other, op):
    conditions = [Condition(field, op, ["x", "1"]) for field in (f"a.{path}"[:-2], other)]
    reader = Reader(conditions)
    rows = [reader.read(json.dumps(each).encode()) for each in records]
    for condition in conditions:
        assert list(map(bool, reader.bulk_test([condition])(rows))) == list(map(reader.test(condition), rows))


@given(st.text("ab%", max_size=7), st.text("ab\n", max_size=8))
def test_like_agrees_with_a_plain_regular_expression(pattern, text):
    whole = pattern if "%" in pattern else f"%{pattern}%"
    assert holds({"a": text}, "a", "like", pattern) == bool(re.fullmatch(whole.replace("%", ".*"), text, re.DOTALL))


@given(st.text(min_size=1) | st.integers(), st.booleans())
def test_needles_never_skip_a_record_that_matches(value, escaped):
    record, needles = json.dumps({"a": value}, ensure_ascii=escaped).encode(), needles_of(str(value))
    assert not needles or any(needle in record for needle in needles)


@given(st.lists(st.text("a <>&\t\n\u200b\u00a0", max_size=4), unique=True, min_size=2))
def test_different_texts_never_look_alike(texts):
    shown = [visible(text) for text in texts]
    assert len(set(shown)) == len(texts)
    assert not any(re.search("[\t\u200b\u00a0]|<(?!/?mark>)", each) for each in shown)
