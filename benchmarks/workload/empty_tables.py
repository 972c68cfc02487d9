"""A served table with no rows for each of StellarIndex's that a workload does not fill."""

from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.measure import test_module


def add_empty_tables(served: Path) -> None:
    for name, schema in test_module("fixtures.served_tables").SCHEMAS.items():
        if not (file := served / f"{name}.parquet").exists():
            pq.write_table(test_module("fixtures.folders").to_arrow(schema.table().columns, []), file)
