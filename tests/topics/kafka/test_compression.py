import random

import cramjam
import lz4.frame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topics.kafka import compression
from topics.kafka.compression import unpack
from topics.kafka.errors import KafkaError

PACKERS = {3: lambda data: lz4.frame.compress(data, store_size=False), 4: cramjam.zstd.compress}


def packed(codec, noise, zeros):
    data = random.Random(noise).randbytes(noise) + bytes(zeros)
    return data, memoryview(PACKERS[codec](data))


@pytest.mark.parametrize("codec", PACKERS)
@settings(max_examples=30)
@given(noise=st.sampled_from([1, 49_000, 51_000, 300_000]), zeros=st.integers(0, 12_000_000))
def test_a_batch_is_unpacked_whole_however_well_it_was_packed(codec, noise, zeros):
    data, batch = packed(codec, noise, zeros)
    assert bytes(unpack(codec, batch)) == data


@pytest.mark.parametrize("codec", PACKERS)
def test_a_batch_that_is_cut_short_or_too_large_is_refused(codec, monkeypatch):
    monkeypatch.setattr(compression, "MAX_UNPACKED", 13_000_000)
    for batch in (packed(codec, 1000, 0)[1][:-9], packed(codec, 99_000, 0)[1][:-9], packed(codec, 1, 13_000_000)[1]):
        with pytest.raises(KafkaError):
            unpack(codec, batch)
