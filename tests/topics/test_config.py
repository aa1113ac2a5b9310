import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from topics import config_keys


def test_describing_gives_each_value_and_where_it_comes_from(world):
    config = world.viewer.get(f"topics/{world.topic()}/config/")
    assert config["retention.ms"] == {"value": "259200000", "source": "topic"}
    assert config["cleanup.policy"] == {"value": "delete", "source": "default"}


def test_removing_an_override_lets_the_clusters_value_apply(world, broker):
    topic = world.topic()
    assert (
        world.developer.patch(f"topics/{topic}/config/", {"retention.ms": None})["retention.ms"]["source"] == "pending"
    )
    world.settle()
    assert "retention.ms" not in broker.overrides("orders.events")
    assert world.owner.get(f"topics/{topic}/config/")["retention.ms"] == {"value": "604800000", "source": "default"}


def test_saving_the_form_untouched_changes_nothing(world, broker):
    topic = world.topic()
    before = broker.overrides("orders.events")
    for key in ("retention.ms", "segment.ms"):
        form = world.owner.browser.get(f"/topics/{topic}/set-config/?key={key}").context["form"]
        world.owner.submit(f"/topics/{topic}/set-config/", key=key, value=form["value"].value())
    assert world.owner.get(f"topics/{topic}/")["sync"] == "live"
    world.settle()
    assert broker.overrides("orders.events") == before


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("min.insync.replicas", 2),
        ("retention.ms", "1.5h"),
        ("retention.ms", 169 * 3_600_000),
        ("retention.ms", ""),
        ("cleanup.policy", "shred"),
        ("segment.bytes", 100),
        ("no.such.key", "1"),
        ("unclean.leader.election.enable", True),
    ],
)
def test_a_bad_value_is_refused_by_key_and_the_good_one_beside_it_is_not_saved(world, key, value):
    topic = world.topic()
    assert key in world.owner.patch(f"topics/{topic}/config/", {"flush.ms": 5, key: value}, 400)
    assert "flush.ms" not in world.owner.get(f"topics/{topic}/")["config"]


def test_values_as_people_type_them_go_live_and_never_look_like_drift(world, broker):
    topic = world.topic()
    typed = {
        " Retention.MS ": "86,400,000",
        "cleanup.policy": "Delete； compact",
        "min.cleanable.dirty.ratio": "0,0001",
    }
    world.owner.patch(f"topics/{topic}/config/", typed | {"message.timestamp.type": "logappendtime"})
    world.settle()
    world.sweep()
    found = world.owner.get(f"topics/{topic}/")
    assert (found["sync"], found["drift"], found["retention_hours"]) == ("live", {}, 24)
    assert broker.overrides("orders.events")["cleanup.policy"] == "compact,delete"


@given(st.sampled_from(sorted(config_keys.KEYS)), st.one_of(st.text(max_size=12), st.integers(), st.floats()))
def test_parsing_either_refuses_or_gives_a_value_that_parses_to_itself(key, typed):
    try:
        value = config_keys.parse(key, typed)
    except ValidationError:
        return
    assert config_keys.parse(key, value) == value
