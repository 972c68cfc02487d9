"""The inputs of the two checks that are reported beside the verdict: off-chain feeds, and Hubble."""

import re
from pathlib import Path
from typing import Any

from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Layout
from stellar_completeness.served.files import open_served_files
from stellar_completeness.settings.host_limits import require_readable

HUBBLE_COLUMNS = dict.fromkeys(
    ("ledger_sequence", "trade_count", "selling_stroops", "buying_stroops"), "integer"
)


def feed_words(layout: Layout, table: str) -> dict[str, None]:
    """Every word that the layout's feeds could mean as a column of this table."""
    feeds = [feed for feed in layout.feeds.values() if feed.table == table]
    expressions = [f"{feed.name} {feed.filter} {feed.observed_at} {feed.written_at}" for feed in feeds]
    return dict.fromkeys(re.findall(r"\w+", " ".join(expressions).lower()))


def hubble_export(place: str, engine: str) -> dict[str, Any]:
    """DuckDB reads the export from a file or a folder. A server reads it from one of its own tables."""
    if engine != "duckdb":
        return {"name": place, "columns": list(HUBBLE_COLUMNS)}
    path = Path(place).resolve()
    require_readable(str(path))
    opened = open_served_files(path.parent, {path.name: HUBBLE_COLUMNS}) if path.exists() else {}
    if not opened:
        raise UserError(f"--hubble {place} is not a CSV or Parquet file, or a folder of them.")
    return {"name": str(path), "columns": list(HUBBLE_COLUMNS), "file": opened[path.name]}
