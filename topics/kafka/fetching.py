"""Reading committed records without a consumer: no group is joined, and nothing is committed."""

import math
from collections.abc import Iterator, Mapping, Sequence

from kafka.protocol.consumer import FetchRequest

from topics.kafka import answers
from topics.kafka.layout import Layout, Place, by_leader
from topics.kafka.records import Chunk
from topics.kafka.wire import Wire

MAX_ANSWER_BYTES = 16 * 1024 * 1024
_READ_COMMITTED = 1
Wanted = Mapping[Place, tuple[int, int]]  # an offset and a size. Only a broker's first partition gets a larger batch.


def fetch(
    wire: Wire, layout: Layout, wanted: Wanted, needles: Sequence[bytes] = (), until: Mapping[Place, int] = {}
) -> Iterator[tuple[Place, Chunk]]:
    """A partition that can't be read is left out. A chunk is good until the wire is next used."""
    entries = by_leader(layout, ((place, (place[1], -1, offset, -1, size)) for place, (offset, size) in wanted.items()))
    for answer in wire.ask_nodes_raw({node: _request(topics) for node, topics in entries.items()}):
        for place, data, aborted, stable_end in answers.fetched(answer):
            yield place, Chunk(data, aborted, stable_end, needles, until.get(place, math.inf))


def _request(topics: Mapping[str, object]) -> object:
    return FetchRequest(
        version=answers.FETCH_VERSION,
        replica_id=-1,
        max_wait_ms=0,
        min_bytes=0,
        max_bytes=MAX_ANSWER_BYTES,
        isolation_level=_READ_COMMITTED,
        session_id=0,
        session_epoch=-1,
        topics=list(topics.items()),
        forgotten_topics_data=[],
        rack_id="",
    )
