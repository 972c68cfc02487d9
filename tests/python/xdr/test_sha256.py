from hashlib import sha256
from random import Random

import numpy as np
import pytest

from stellar_completeness.xdr.sha256 import MAX_PADDING, hash_messages, pad_message


@pytest.mark.parametrize(
    "sizes", [[], [0], [100_000, 3], range(300)], ids=["none", "one", "long", "every size"]
)
def test_digests_equal_those_of_hashlib(sizes):
    messages = [Random(size).randbytes(size) for size in sizes]
    buffer = np.full(sum(sizes) + MAX_PADDING * len(sizes), 0xAA, np.uint8)
    offsets = [0]
    for message in messages:
        start = offsets[-1]
        buffer[start : start + len(message)] = list(message)
        offsets.append(pad_message(buffer, start, start + len(message)))
    digests = np.empty(32 * len(messages), np.uint8)
    hash_messages(buffer, np.array(offsets), len(messages), digests)
    assert digests.tobytes() == b"".join(sha256(message).digest() for message in messages)
