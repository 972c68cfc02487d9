"""The places that ledgers are staged from, behind one interface. Opening one reads no ledger."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from stellar_completeness.chain.networks import check_network
from stellar_completeness.lake.footers import Group, groups_of, held_spans, table_files
from stellar_completeness.lake.inputs import stated_network
from stellar_completeness.lake.listing import list_files
from stellar_completeness.lake.manifest import MANIFEST_FILE, read_manifest
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.lake.remote.keys import KeyLayout
from stellar_completeness.lake.remote.retry import RETRIES
from stellar_completeness.lake.spans import LAST_LEDGER, Span, merged
from stellar_completeness.lake.tables import LEDGERS_PER_FILE, SCHEMAS
from stellar_completeness.lake.workers import Task, in_order
from stellar_completeness.staging.file_index import Run, runs_in
from stellar_completeness.staging.request import Request, Step

if TYPE_CHECKING:
    from stellar_completeness.lake.remote.sources import Source

# Ledgers from a first to a last, and a key that changes whenever what is held of them may have.
Piece = tuple[int, int, str]
Tasks = Generator[Task[Step], None, None]

_HEADERS = Request(frozenset(), "", has_hash_proof=False, factories_below=LAST_LEDGER + 1)


class Ledgers(ABC):
    format: Literal["parquet", "ledgers"] = "ledgers"
    name: str  # it holds no secret
    is_remote = False
    passphrase: str | None = None
    loaded_to: int | None = None

    def last_ledger(self, known: int | None = None) -> int | None:
        """The newest that is held. `known` is one that probably is, for a place that cannot be listed."""
        return self._held[-1][1] if self._held else None

    def oldest_ledger(self) -> int:
        """Below it, a request is refused."""
        return 0

    def closed_at(self, ledger: int) -> int | None:
        """In milliseconds. None if the ledger is not held."""
        with closing(self.tasks([(ledger, ledger)], _HEADERS)) as tasks:
            steps = [step for step in in_order(tasks) if step]
        return steps[0]["ledgers"]["closed_at"][0].as_py() if steps else None

    def last_closed_before(self, time: int) -> int | None:
        """The highest ledger held that closed before this time, in milliseconds."""
        found, low, high, stride = None, 0, self.last_ledger() or 0, 1024
        while low < high:
            middle, stride = max((low + high + 1) // 2, high - stride), 4 * stride
            for ledger in self._descending(middle, low):
                if (closed_at := self.closed_at(ledger)) is None:
                    continue
                if closed_at < time:
                    found, low = ledger, middle
                else:
                    high = ledger - 1
                break
            else:
                low = middle
        return found

    @abstractmethod
    def pieces(self) -> list[Piece]: ...

    @abstractmethod
    def tasks(self, spans: Sequence[Span], request: Request) -> Tasks:
        """Their steps stage the spans in ascending order, each ledger within one step."""

    @property
    def _held(self) -> list[Span]:
        return []

    def _descending(self, highest: int, stop: int) -> Iterator[int]:
        """Ledgers that may be held, from `highest` down to the one above `stop`."""
        for first, last in reversed(self._held[: bisect_right(self._held, (highest, LAST_LEDGER))]):
            yield from range(min(last, highest), max(first - 1, stop), -1)


class ParquetLake(Ledgers):
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        self.format, self.name = "parquet", str(folder)
        self.passphrase, self.loaded_to = manifest.network_passphrase, manifest.loaded_to
        # `ledgers` comes first: `load` moves its file into place last, so the others are there by then.
        self._files = {table: table_files(folder, table) for table in SCHEMAS}

    def pieces(self) -> list[Piece]:
        files = (
            (table, groups) for table in SCHEMAS for groups in map(groups_of, self._files[table]) if groups
        )
        return sorted(
            (
                min(group.first for group in groups),
                max(group.last for group in groups),
                f"{table}:{groups[0].file.change_key}",
            )
            for table, groups in files
        )

    def tasks(self, spans: Sequence[Span], request: Request) -> Tasks:
        from stellar_completeness.staging.from_lake import lake_tasks

        return lake_tasks(self._groups, spans, request)

    def _groups(self, table: str) -> list[Group]:
        return [group for file in self._files[table] for group in groups_of(file)]

    @cached_property
    def _held(self) -> list[Span]:
        return held_spans(self._groups("ledgers"))


class LedgerFiles(Ledgers):
    def __init__(self, place: Path) -> None:
        self.name, self._files = str(place), sorted(list_files(place))
        self.passphrase = stated_network(place, self._files)

    def pieces(self) -> list[Piece]:
        def blocks(run: Run) -> Span:
            return run.first // LEDGERS_PER_FILE, run.last // LEDGERS_PER_FILE

        pieces = []
        for _, group in groupby(sorted(self._runs, key=blocks), blocks):
            runs = list(group)
            key = sha256(" ".join(f"{run.first}:{run.file.change_key}" for run in runs).encode()).hexdigest()
            pieces.append((runs[0].first, max(run.last for run in runs), key))
        return pieces

    def tasks(self, spans: Sequence[Span], request: Request) -> Tasks:
        from stellar_completeness.staging.from_meta import file_tasks

        return file_tasks(self._runs, spans, request)

    @cached_property
    def _runs(self) -> list[Run]:
        return runs_in(self._files)

    @cached_property
    def _held(self) -> list[Span]:
        return merged(span for run in self._runs for span in run.spans)


class RemoteLedgers(Ledgers):
    is_remote = True

    def __init__(self, source: "Source") -> None:
        self._source, self.name, self.passphrase = source, str(source.address), source.passphrase
        self._newest: int | None = None

    def last_ledger(self, known: int | None = None) -> int | None:
        self._newest = self._source.newest(known or self._newest)
        return self._newest

    def oldest_ledger(self) -> int:
        return self._source.oldest()

    def closed_at(self, ledger: int) -> int | None:
        return super().closed_at(ledger) if self._source.has(ledger) else None

    def pieces(self) -> list[Piece]:
        """The key tells one place on a host from another, but not one login from another."""
        path = urlsplit(self._source.address.url).path.rstrip("/")
        return [(1, LAST_LEDGER, sha256(f"{self.name} {path}".encode()).hexdigest()[:8])]

    def tasks(self, spans: Sequence[Span], request: Request) -> Tasks:
        from stellar_completeness.staging.from_meta import remote_tasks

        return remote_tasks(self._source, spans, request)

    def _descending(self, highest: int, stop: int) -> Iterator[int]:
        """Each costs a request, so they grow further apart. What they pass over only widens a search."""
        return (highest + 1 - 8**power for power in range(11) if highest + 1 - 8**power > stop)


def open_ledgers(
    location: str,
    passphrase: str | None,
    retries: int = RETRIES,
    is_signed: bool = False,
    key_layout: KeyLayout | None = None,
) -> Ledgers:
    """Our lake, ledger files, a SEP-54 data lake or an RPC server. Local files are listed only now."""
    ledgers: Ledgers
    if (path := Address(location).path) is None:
        from stellar_completeness.lake.remote.sources import open_source

        ledgers = RemoteLedgers(open_source(location, retries, is_signed, key_layout))
    else:
        ledgers = (ParquetLake if Path(path, MANIFEST_FILE).exists() else LedgerFiles)(Path(path))
    check_network(ledgers.passphrase, passphrase, ledgers.name)
    return ledgers
