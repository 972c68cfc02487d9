"""Decode a table of inputs through a DuckDB UDF on one thread, and total the fields in SQL.

Usage: python -m benchmarks.programs.udf_decode SOURCE INPUT.parquet
"""

import json
import os
import sys
import time
from pathlib import Path

import duckdb

from benchmarks.families import FAMILIES
from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE, load_catalogue
from stellar_completeness.engines.duckdb_plugin import register_udfs
from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS


def main(source: str, file: str) -> None:
    family = FAMILIES[source]
    plugin = os.environ[PLUGINS_VARIABLE] = str(Path(__file__).with_name("plugin.py"))
    columns = list(load_catalogue([plugin])[source].row_kinds[family.row_kind])
    amount, *texts = (f"field_values[{columns.index(name) + 1}]" for name in (family.amount, *family.texts))
    connection = duckdb.connect(config={**NO_DOWNLOADS, "threads": 1})
    register_udfs(connection)
    connection.read_parquet(file).create("inputs")
    inputs = connection.table("inputs")

    def decode(table: str) -> dict[str, int]:
        call = f"stellar_{family.udf}({', '.join(inputs.columns)})"
        totals = connection.sql(f"""
            select count(*) as rows, sum({amount}::hugeint) as amount,
                sum({" + ".join(f"strlen({text})" for text in texts)}) as characters
            from (select unnest(decoded) from (select unnest({call}) as decoded from {table}))
            where row_kind = '{family.row_kind}'""")
        return dict(zip(totals.columns, totals.fetchall()[0], strict=True))

    decode("(from inputs limit 100)")
    started = time.perf_counter()
    counts = decode("inputs")
    microseconds = round(1e6 * (time.perf_counter() - started))
    print(json.dumps({"inputs": len(inputs), **counts, "microseconds": microseconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
