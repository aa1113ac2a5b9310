import json

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from topics.models import Topic
from topics.query.conditions import OPERATORS, Condition, Reader
from topics.query.decoding import Decoder
from topics.relays import hosts, rules
from topics.relays.deciding import Unreadable
from topics.relays.models import Route
from topics.relays.routing import router
from topics.relays.running.courier import retry_after

texts = st.text(st.sampled_from("ab1 ,，\"'“”(%=in"), max_size=6)
conditions = st.builds(
    Condition, st.sampled_from(["a", "b", "a.b"]), st.sampled_from(OPERATORS), st.lists(texts, min_size=1, max_size=3)
)
plain = st.sampled_from(
    ["a", "1", "", 1, 1.0, True, None, ["a", 1], {"b": "a"}, [[{"b": 1, "c": 2}], 2**70, {"b": [True]}]]
)


@given(conditions)
def test_a_condition_is_read_back_as_it_is_shown(condition):
    (typed,) = rules.parse_lines(rules.spell(condition))
    assert rules.parse_condition(**typed) == condition


@pytest.mark.parametrize(
    "line", ["type in A, B", "  type  IN  A，B ", "type in ('A', 'B')", "$.type in A,,B,", "type in（A, B）"]
)
def test_a_condition_is_taken_as_people_type_it(line):
    assert [rules.parse_condition(**each) for each in rules.parse_lines(f"\r\n{line}\r\n")] == [
        ("type", "in", ["A", "B"])
    ]


@given(
    st.lists(st.tuples(st.sampled_from("xyz"), st.lists(conditions, max_size=2)), min_size=1, max_size=4),
    st.lists(st.dictionaries(st.sampled_from("ab"), plain), max_size=8),
)
def test_routing_agrees_with_trying_each_condition_alone(routes, records):
    def holds(condition, value):
        reader = Reader([condition, condition._replace(field=condition.field[0])])  # which reads the whole field
        return reader.test(condition)(reader.read(value))

    route = router(
        [Route(destination=Topic(name=name), rules=rules) for name, rules in routes], Decoder(), as_agent=False
    )
    values = [json.dumps(each).encode() for each in records]
    *verdicts, broken = *route(values), *route([*values, b"["])
    assert verdicts[: len(values)] == verdicts[len(values) :] == route(values)
    assert isinstance(broken, Unreadable) or broken
    for value, verdict in zip(values, verdicts, strict=False):
        assert sorted(verdict) == sorted({name for name, own in routes if all(holds(each, value) for each in own)})


@pytest.mark.parametrize(
    ("host", "address", "allowed", "verdict"),
    [
        ("a.example.com", "10.0.0.1", ["a.example.com"], True),
        ("a.example.com", "10.0.0.1", ["*.example.com"], True),
        ("badexample.com", "10.0.0.1", ["*.example.com", "example.com"], False),
        ("any.example.org", "10.1.2.3", ["10.1.2.0/24"], True),
        ("any.example.org", "10.1.3.3", ["10.1.2.0/24"], False),
        ("any.example.org", "::ffff:10.1.2.3", ["10.1.2.0/24"], True),
        *(
            ("a.example.com", own, ["a.example.com", "0.0.0.0/1", "128.0.0.0/1", "::/1", "8000::/1"], False)
            for own in ["127.0.0.2", "::1", "::ffff:127.0.0.1", "169.254.1.1", "fe80::1%eth0", "0.0.0.0", "::"]
        ),
        ("localhost", "127.0.0.1", ["127.0.0.1"], True),
        ("localhost", "127.0.0.2", ["127.0.0.1"], False),
    ],
)
def test_the_address_that_would_be_connected_to_decides(host, address, allowed, verdict):
    assert hosts.may_connect(host, address, allowed) == verdict


@pytest.mark.parametrize(
    "url",
    [
        "",
        "example.com/a",
        "ftp://a/",
        "http://",
        "http://u:p@a/",
        "http://a:99999/",
        "http://2130706433/",
        "http://[x/",
        "http://a b/",
    ],
)
def test_a_broken_url_is_refused(url):
    with pytest.raises(ValidationError):
        hosts.parse_url(url)


def test_hosts_are_taken_as_people_type_them():
    typed = ["Example.COM.", "example.com:8443", "１０.1.2.*", "http://[fd00::1]/a", "*.example.com"]
    assert list(map(hosts.parse_entry, typed)) == [
        "example.com",
        "example.com",
        "10.1.2.0/24",
        "fd00::1",
        "*.example.com",
    ]


def test_retry_after_is_seconds_or_a_date_and_is_capped():
    assert [retry_after(text, 0) for text in ("7", "Thu, 01 Jan 1970 00:01:00 GMT", "soon", "9" * 30)] == [
        7,
        60,
        0,
        3600,
    ]
