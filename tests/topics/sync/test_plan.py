from hypothesis import given
from hypothesis import strategies as st

from topics.kafka.values import Acl, AclView
from topics.sync.plan import Holdings, Right, acls_for, config_drift, plan

hosts = st.sampled_from([("*",), ("10.0.0.1",), ("10.0.0.1", "10.0.0.2")])
groups = st.lists(st.sampled_from("gh"))
rights = st.lists(st.builds(Right, st.sampled_from("abcd"), st.booleans(), st.booleans(), hosts, groups), max_size=6)
acls = st.frozensets(st.builds(Acl, st.just("User:w"), st.just(2), st.sampled_from("abcdef"), st.sampled_from([3, 4])))


def acls_of(rights):
    return acls_for("User:w", Holdings("w.", rights, ["adopted"], [], []))


@given(acls, acls, acls)
def test_a_plan_reaches_the_desired_state_spares_strangers_and_is_then_empty(desired, found, owned):
    owned |= desired
    changes = plan(desired, AclView(found, found), owned)
    after = (found | changes.add) - changes.remove
    assert after & owned == desired
    assert after - owned == found - owned
    assert not plan(desired, AclView(after, after), owned)


@given(acls, acls, acls)
def test_a_plan_is_empty_only_when_every_broker_agrees(desired, one, other):
    owned = desired | one | other
    assert bool(plan(desired, AclView(one & other, one | other), owned)) != (one == other == desired)


@given(rights, rights)
def test_ending_some_rights_removes_nothing_that_the_others_need(kept, ended):
    before, after = acls_of(kept + ended), acls_of(kept)
    changes = plan(after, AclView(before, before), before)
    assert not changes.add
    assert not any(changes.remove & acls_of([right]) for right in kept)


def test_drift_ignores_spelling_and_unmanaged_keys_but_not_the_last_digit():
    desired = {"a": "0.0001", "b": "compact,delete", "c": "9223372036854775807", "d": "1"}
    found = {"a": "1.0E-4", "b": "delete, compact", "c": "9223372036854775806", "e": "1"}
    assert config_drift(desired, found) == {"c": "9223372036854775806", "d": None}
