"""A served table with no rows for each table of the layout. Only names and types come from the product."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.workload.lake_schema import INT, TEXT, TEXTS, TIME
from benchmarks.workload.served import AMOUNT
from stellar_completeness.decoders.catalogue import load_catalogue
from stellar_completeness.layouts.reader import read_layout
from stellar_completeness.layouts.targets import bind_targets, column_names

TYPES = {"integer": AMOUNT, "wide_integer": AMOUNT, "time": TIME, "boolean": pa.bool_(), "array": TEXTS}


def add_empty_tables(served: Path) -> None:
    row_kinds = {name: source.row_kinds for name, source in load_catalogue().items()}
    schemas: dict[str, dict[str, pa.DataType]] = defaultdict(lambda: {"ledger": INT})
    for target in bind_targets(read_layout("stellarindex"), row_kinds):
        schema = schemas[target.table]
        for column in target.columns:
            schema |= dict.fromkeys(column_names(column.served), TYPES.get(column.type, TEXT))
        for name in column_names(f"{target.filter or ''} {target.gated_by or ''}"):
            schema.setdefault(name, TEXT)
    for name, schema in schemas.items():
        file = served / f"{name}.parquet"
        if not file.exists() or not (
            pq.read_metadata(file).num_rows or pq.read_schema(file).names == [*schema]
        ):
            pq.write_table(pa.schema(schema).empty_table(), file)
