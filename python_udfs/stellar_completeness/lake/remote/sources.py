"""Which kind of source a location names, and which of its ledgers to load."""

from collections.abc import Iterator
from typing import Protocol

from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import Buffer
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.lake.remote.data_lake import DataLake
from stellar_completeness.lake.remote.keys import FIRST_EXPORTED_LEDGER, KeyLayout
from stellar_completeness.lake.remote.store import Store

RPC_PREFIX = "rpc+"


class Source(Protocol):
    address: Address
    passphrase: str | None
    connections: int

    def newest(self, known: int | None) -> int:
        """Its last ledger. `known` is one that it probably holds."""

    def oldest(self) -> int:
        """The first ledger that it does not refuse, or 0."""

    def available(self, wanted: range) -> range:
        """`wanted`, less the ledgers that are known to lie past its end."""

    def requests(self, wanted: range) -> Iterator[range]:
        """The ledgers of each `fetch` that it takes to cover `wanted`."""

    def fetch(self, ledgers: range, limit: int) -> Buffer | None:
        """An input that holds these ledgers, or None if the source lacks them. A failure raises."""

    def has(self, ledger: int) -> bool: ...


def open_source(location: str, retries: int, is_signed: bool, layout: KeyLayout | None) -> Source:
    if location.startswith(f"{RPC_PREFIX}http"):
        from stellar_completeness.lake.remote.rpc import Rpc

        return Rpc(Address(location.removeprefix(RPC_PREFIX)), retries)
    return DataLake(Store(Address(location), retries, is_signed), layout)


def choose_range(
    source: Source, first: int | None, last: int | None, count: int | None, held_to: int | None
) -> range:
    """The ledgers that --from, --to and --last ask for. `held_to` is the lake's last ledger, if any."""
    if count and first:
        raise UserError("Give --last or --from, not both.")
    if first and last and first > last:
        raise UserError(f"--from {first} is above --to {last}.")
    if not (first or count or held_to):
        raise UserError("The lake is new, so say where to start: --from LEDGER, or --last N.")
    if last is None:
        last = source.newest(first or held_to)
        if first and first > last:
            raise UserError(f"--from {first} is above the newest ledger of {source.address}, {last}.")
    start = first or (last - count + 1 if count else (held_to or 0) + 1)
    return range(max(start, FIRST_EXPORTED_LEDGER), last + 1)
