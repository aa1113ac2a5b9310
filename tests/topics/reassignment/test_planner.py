import itertools
import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from topics.reassignment.planner import plan


@st.composite
def cases(draw, most_brokers=8, most_partitions=40, racks=(None, "a", "b", "c")):
    """A layout, the brokers to plan for with their racks, and a new replica count or none."""
    nodes = range(draw(st.integers(1, most_brokers)))
    kept = draw(st.lists(st.sampled_from(nodes), min_size=1, unique=True))
    replicas = st.lists(st.sampled_from(nodes), min_size=1, max_size=min(len(kept), 4), unique=True)
    layout = draw(st.lists(replicas, min_size=1, max_size=most_partitions))
    current = {(f"t{n % 3}", n // 3): each for n, each in enumerate(layout)}
    brokers = {node: draw(st.sampled_from(racks)) for node in kept}
    return current, brokers, draw(st.none() | st.integers(1, min(len(kept), 4)))


def loads(layout, brokers, part=slice(None)):
    counts = Counter(node for replicas in layout for node in replicas[part])
    return [counts[node] for node in brokers]


def squares(numbers):
    return sum(each * each for each in numbers)


def copies(before, after):
    return sum(len(set(new) - set(old)) for old, new in zip(before, after, strict=True))


def best_spread_over_racks(brokers, count):
    options = list(itertools.combinations(brokers, count))
    crowding = [squares(Counter(brokers[node] for node in each).values()) for each in options]
    return [set(each) for each, crowded in zip(options, crowding, strict=True) if crowded == min(crowding)]


@given(cases())
def test_each_partition_gets_its_count_of_distinct_brokers_spread_over_racks(case):
    current, brokers, count = case
    planned = plan(*case)
    assert planned.keys() == current.keys()
    for place, replicas in planned.items():
        assert len(replicas) == (count or len(current[place]))
        assert set(replicas) in best_spread_over_racks(brokers, len(replicas))


@given(cases(), st.randoms())
def test_a_plan_is_the_same_each_time_and_leaves_nothing_to_do(case, dice):
    current, brokers, count = case
    planned = plan(*case)
    shuffled = (dict(dice.sample(list(each.items()), len(each))) for each in (current, brokers))
    assert plan(*shuffled, count) == planned
    assert plan(planned, brokers, count) == planned


@given(cases(racks=[None]), st.integers(1, 4))
def test_without_racks_replicas_and_leaders_differ_by_one_at_most(case, count):
    current, brokers, _ = case
    planned = plan(current, brokers, min(count, len(brokers))).values()
    for found in (loads(planned, brokers), loads(planned, brokers, slice(1))):
        assert max(found) - min(found) <= 1


@given(cases(most_brokers=5, most_partitions=4))
def test_no_layout_at_all_is_more_even_or_as_even_with_fewer_changes(case):
    current, brokers, count = case
    before, after = list(current.values()), [plan(*case)[place] for place in current]

    def score(old, new):
        return squares(loads([list(each) for each in new], brokers)), copies(old, new)

    everything = itertools.product(*(best_spread_over_racks(brokers, count or len(old)) for old in before))
    assert score(before, after) == min(score(before, each) for each in everything)
    led, elections = [each[:1] for each in before], itertools.product(*([[n] for n in each] for each in after))
    assert score(led, [each[:1] for each in after]) == min(score(led, each) for each in elections)


@given(st.integers(3, 12), st.integers(1, 3), st.integers(1, 200), st.integers())
def test_a_new_broker_gets_its_share_and_nothing_else_moves(size, count, partitions, seed):
    dice = random.Random(seed)
    scattered = {("t", n): dice.sample(range(size), count) for n in range(partitions)}
    current = plan(scattered, dict.fromkeys(range(size)))
    planned = plan(current, dict.fromkeys(range(size + 1)))
    assert copies(current.values(), planned.values()) == partitions * count // (size + 1)


def test_a_new_broker_gets_a_share_of_each_topic():
    current = {(f"t{t}", n): [(n + t + r) % 3 for r in range(2)] for t in range(10) for n in range(12)}
    planned = plan(current, dict.fromkeys(range(4)))
    shares = Counter(name for (name, _), replicas in planned.items() if 3 in replicas)
    assert (len(shares), set(shares.values()) <= {5, 6, 7}) == (10, True)
