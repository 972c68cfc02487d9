"""The object keys of a SEP-54 data lake."""

import re
from dataclasses import dataclass
from typing import Self

LAST_LEDGER = 0xFFFFFFFF
FIRST_EXPORTED_LEDGER = 2
EXTENSIONS = ("zst", "zstd")
KEY = re.compile(
    r"(?:[0-9A-F]{8}--(?P<start>\d+)-(?P<end>\d+)/)?"
    r"[0-9A-F]{8}--(?P<first>\d+)(?:-(?P<last>\d+))?\.xdr\.zstd?"
)


@dataclass(frozen=True)
class KeyLayout:
    """The defaults are Galexie's."""

    ledgers_per_batch: int = 1
    batches_per_partition: int = 64000

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(r"[1-9]\d{0,8},[1-9]\d{0,8}", text):
            raise ValueError("give ledgers per batch and batches per partition, such as 1,64000")
        return cls(*map(int, text.split(",")))

    def batch_of(self, ledger: int) -> range:
        return _aligned(ledger, self.ledgers_per_batch)

    def stems(self, ledger: int) -> list[str]:
        """The keys, less their extension, under which this ledger's batch may be stored."""
        batch = self.batch_of(ledger)
        names = [_name(batch)]
        if batch.start < FIRST_EXPORTED_LEDGER < batch.stop:
            # Galexie names the first batch from ledger 0, and SEP-54 from ledger 2.
            names.append(_name(range(FIRST_EXPORTED_LEDGER, batch.stop)))
        if self.batches_per_partition == 1:
            return names
        partition = _aligned(ledger, self.ledgers_per_batch * self.batches_per_partition)
        return [f"{_name(partition)}/{name}" for name in names]


def parse_key(key: str) -> tuple[KeyLayout, int] | None:
    """The layout that a batch's key implies and its last ledger, or None for any other key."""
    match = KEY.fullmatch(key)
    if not match:
        return None
    first, last = int(match["first"]), int(match["last"] or match["first"])
    size = last - first + 1
    if size > 0 and first == FIRST_EXPORTED_LEDGER and first % size:
        size = last + 1
    partition_size = int(match["end"]) - int(match["start"]) + 1 if match["start"] else size
    return (KeyLayout(size, partition_size // size), last) if 0 < size <= partition_size else None


def _aligned(ledger: int, size: int) -> range:
    start = ledger - ledger % size
    return range(start, min(start + size, LAST_LEDGER + 1))


def _name(ledgers: range) -> str:
    name = f"{LAST_LEDGER - ledgers.start:08X}--{ledgers.start}"
    return name if len(ledgers) == 1 else f"{name}-{ledgers[-1]}"
