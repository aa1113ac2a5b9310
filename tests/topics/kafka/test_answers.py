"""Against kafka-python's own encoder."""

from hypothesis import given
from hypothesis import strategies as st
from kafka.protocol.consumer import ListOffsetsResponse, OffsetFetchResponse

from topics.kafka import answers

numbers, offsets, errors = (
    st.integers(0, 2**31 - 1),
    st.integers(-1, 2**63 - 1),
    st.sampled_from([0, 0, 0, 16, 256, -1]),
)
names = st.text("abc.-_", min_size=1) | st.just("t" * 249)
notes = st.sampled_from(["", "", None, "é", "n" * 127, "n" * 20_000])


def topics_of(partition):
    return st.dictionaries(names, st.dictionaries(numbers, partition, max_size=4), max_size=3)


def encoded(response):
    response.with_header(correlation_id=7)
    return memoryview(response.encode(header=True))


@given(
    st.dictionaries(
        st.text() | st.just("组" * 300), st.tuples(errors, topics_of(st.tuples(offsets, notes))), max_size=3
    )
)
def test_committed_offsets_are_read_whatever_their_names_and_notes(groups):
    def entries(topics):
        return [(name, [(n, at, -1, note, 0) for n, (at, note) in found.items()]) for name, found in topics.items()]

    listing = [(group, entries(topics), error) for group, (error, topics) in groups.items()]
    response = OffsetFetchResponse(version=answers.OFFSET_FETCH_VERSION, throttle_time_ms=0, groups=listing)
    assert dict(answers.committed(encoded(response))) == {
        group: {name: {n: at for n, (at, _note) in found.items() if at >= 0} for name, found in topics.items()}
        for group, (error, topics) in groups.items()
        if not error
    }


@given(topics_of(st.tuples(errors, offsets)))
def test_listed_offsets_leave_out_the_partitions_with_an_error(topics):
    listing = [(name, [(n, error, -1, at, 0) for n, (error, at) in found.items()]) for name, found in topics.items()]
    response = ListOffsetsResponse(version=answers.LIST_OFFSETS_VERSION, throttle_time_ms=0, topics=listing)
    assert dict(answers.listed(encoded(response))) == {
        (name, n): at for name, found in topics.items() for n, (error, at) in found.items() if not error
    }
