"""The signed payload of a RedStone update. It is big-endian, and read from its end."""

from collections import defaultdict

MARKER = bytes.fromhex("000002ed57011e0000")
SIGNATURE_SIZE = 65
FEED_ID_SIZE = 32


class _Tail:
    """Takes fields off the end of some bytes."""

    def __init__(self, data: bytes) -> None:
        self._data, self._end = data, len(data)

    def take(self, size: int) -> bytes:
        if size > self._end:
            raise ValueError("it is cut short")
        self._end -= size
        return self._data[self._end : self._end + size]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))


def median_prices(payload: bytes) -> dict[tuple[bytes, int], int]:
    """The median of the signers' values, by feed id and package time. Raises ValueError on bad bytes."""
    tail = _Tail(payload)
    if tail.take(len(MARKER)) != MARKER:
        raise ValueError("it lacks the RedStone marker")
    tail.take(tail.number(3))  # unsigned metadata
    values = defaultdict(list)
    for _ in range(tail.number(2)):
        tail.take(SIGNATURE_SIZE)
        point_count, value_size, signed_at = tail.number(3), tail.number(4), tail.number(6)
        for _ in range(point_count):
            value = tail.number(value_size)
            values[tail.take(FEED_ID_SIZE).rstrip(b"\0"), signed_at].append(value)
    return {key: _median(sorted(signed)) for key, signed in values.items()}


def _median(ordered: list[int]) -> int:
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) // 2
