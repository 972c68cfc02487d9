"""What a run asks staging for, and what it is given."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from stellar_completeness.lake.spans import Span
from stellar_completeness.staging.relations import Need

# The relations that have rows in a few whole ledgers.
Step = dict[str, pa.RecordBatch]


@dataclass(frozen=True)
class Request:
    needs: frozenset[Need]
    passphrase: str
    has_hash_proof: bool
    batch_rows: int = 1_500_000
    # Below this ledger only headers are staged, except where one of these contracts emitted an event.
    factories_below: int = 0
    factories: frozenset[str] = frozenset()

    @property
    def lake_tables(self) -> list[str]:
        """The tables that it reads, besides `ledgers`."""
        is_read = {
            "transactions": True,
            "contract_events": bool(self.needs & {"events", "changed_keys", "transactions"}),
            "fee_events": "fee_events" in self.needs,
            "contract_data_keys": "changed_keys" in self.needs,
        }
        return [table for table in is_read if is_read[table]]

    @property
    def sought_factories(self) -> frozenset[str]:
        return frozenset(self.factories if "contract_events" in self.lake_tables else ())


class Batch(NamedTuple):
    spans: list[Span]
    tables: dict[str, pa.Table]
