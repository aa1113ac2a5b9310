from hypothesis import given
from hypothesis import strategies as st

from topics.adoption.planner import assign, make_plan
from topics.adoption.survey import Known, Scan
from topics.kafka.values import Acl, Resource

hosts = st.sampled_from(["*", "10.0.0.1", "10.0.0.0/24", "10.0.0.*", "::1", "0:0:0:0:0:0:0:1"])
principals, names = st.sampled_from(["User:u", "User:v", "User:*"]), st.sampled_from("abc")
acl = st.builds(
    Acl, principals, st.sampled_from([2, 3]), names, st.sampled_from([2, 3, 4, 8]), st.booleans(), hosts, st.booleans()
)


def plan_for(acls, cidr=True, may_allow_everyone=False):
    scan = Scan(dict.fromkeys("abc"), ["u", "v"], list("abc"), acls, may_allow_everyone)
    return make_plan(scan, Known(cidr, {}, {}, {}, {}), {"a": "one", "b": "two"}, {"u": "one", "v": "two"}, {})


@given(st.frozensets(acl, max_size=12), st.booleans())
def test_each_acl_of_an_adopted_user_is_taken_over_or_listed_and_nobody_gains_anothers_topic(acls, cidr):
    plan = plan_for(acls, cidr)
    theirs = {each for each in acls if each.principal != "User:*"}
    assert theirs <= plan.taken_over | set(plan.left_alone)
    assert not plan.taken_over & set(plan.left_alone)
    assert all(each.allow and not each.host.endswith(".*") for each in plan.taken_over)
    on_topics = {(each.principal, each.name) for each in plan.added if each.resource == Resource.TOPIC}
    assert on_topics <= {("User:u", "a"), ("User:v", "b")}


def test_a_topic_gets_no_first_acl_where_that_might_shut_everybody_else_out():
    assert plan_for(frozenset()).added
    plan = plan_for(frozenset(), may_allow_everyone=True)
    assert (plan.added, "a, b" in plan.notes[0]) == ([], True)


def test_an_exact_name_wins_then_the_longest_prefix():
    rules = {"*": "rest", "a*": "short", "ab*": "long", "abc": "exact"}
    assert assign("topics", rules, ["abc", "abd", "ax", "z"]) == {
        "abc": "exact",
        "abd": "long",
        "ax": "short",
        "z": "rest",
    }
