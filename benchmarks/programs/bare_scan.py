"""Read the three columns that link a chain, and do next to nothing with them.

Usage: python -m benchmarks.programs.bare_scan LEDGERS.parquet
"""

import json
import sys

import duckdb

SCAN = "select count(*) filter (where ledger_hash <> prev_hash), sum(ledger_seq) from read_parquet(?)"

if __name__ == "__main__":
    print(json.dumps({"ledgers": duckdb.execute(SCAN, [sys.argv[1]]).fetchall()[0][0]}))
