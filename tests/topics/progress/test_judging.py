from hypothesis import given
from hypothesis import strategies as st

from topics.progress.judging import HARSHEST, Extent, Retention, follow, judge, smoothed


def run(steps, active=True):
    """Each step is what was produced and what was consumed in 15 seconds."""
    last, rates, end, committed = [], (None, None), 0, 0
    for number, (produced, consumed) in enumerate(steps):
        end, gained = end + produced, min(consumed, end + produced - committed)
        committed, now = committed + gained, 1000 + number * 15
        rates = smoothed(rates[0], produced, 15), smoothed(rates[1], gained, 15)
        extents = [Extent(0, end, 1, [1], 1)]
        last, _moved = follow(extents, {0: committed}, {0: "member"} if active else {}, last, now)
        verdict = judge(last, extents, active=active, rates=rates, retention=Retention(), now=now)
    return verdict


def test_each_status():
    assert run([(100, 100)] * 5).status == "caught_up"
    assert run([(100, 50)] + [(100, 100)] * 9).status == "keeping_up"
    assert run([(100, 50)] * 10).status == "falling_behind"
    assert run([(100, 50)] + [(0, 0)] * 9).status == "stalled"
    assert run([(0, 0)] * 20 + [(5, 0)]).status != "stalled"
    assert run([(100, 50)], active=False).status == "stopped"


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 500)), min_size=1, max_size=20), st.booleans())
def test_caught_up_means_no_lag_and_nothing_is_negative(steps, active):
    verdict = run(steps, active)
    assert (verdict.status == "caught_up") == (verdict.lag == 0)
    assert min(verdict.lag, verdict.consume_rate) >= 0


@given(st.integers(1, 100), st.integers(0, 200), st.integers(0, 500), st.integers(60, 600), st.booleans())
def test_a_row_that_is_safe_from_the_harshest_retention_is_safe_from_any(start, committed, age, seconds, by_size):
    extents = [Extent(start, 200, 1, [1], 1)]
    (standing,), _moved = follow(extents, {0: committed}, {}, [], 1000)
    standing.unread_at = 1000 - age
    harshest, own = (
        judge([standing], extents, active=True, rates=(None, None), retention=retention, now=1000).risk
        for retention in (HARSHEST, Retention(seconds, by_size))
    )
    assert (own == "lost") == (committed < start)
    assert own == harshest or harshest == "soon"
