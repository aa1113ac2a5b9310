"""Writing a single record."""

import secrets
import time

from kafka.partitioner.default import murmur2
from kafka.protocol.producer import ProduceRequest
from kafka.record import MemoryRecordsBuilder

from topics.kafka.errors import Problem, UnavailableError, check
from topics.kafka.layout import Layout, Place
from topics.kafka.wire import Wire


def partition_for(key: bytes | None, partitions: int) -> int:
    """The one that Kafka's Java producer would choose."""
    return secrets.randbelow(partitions) if key is None else int(murmur2(key) & 0x7FFFFFFF) % partitions


def send(
    wire: Wire, layout: Layout, place: Place, key: bytes | None, value: bytes | None, headers: list[tuple[str, bytes]]
) -> int:
    """Gives its offset. It is sent once, so after a timeout it may or may not be there."""
    batch = MemoryRecordsBuilder(magic=2, compression_type=0, batch_size=2**30)
    batch.append(int(time.time() * 1000), key, value, headers)
    batch.close()
    if (partition := layout.at(place)) is None or partition.leader is None:
        raise UnavailableError(Problem.BUSY, "the partition has no leader")
    entries = [(place[0], [(place[1], bytes(batch.buffer()))])]
    fields = {"transactional_id": None, "acks": -1, "timeout_ms": 4000, "topic_data": entries, "max_version": 12}
    (result,) = wire.ask_node(partition.leader, ProduceRequest, **fields).responses[0].partition_responses
    check(result.error_code, result.error_message)
    return int(result.base_offset)
