"""No row falls outside every comparison unseen, and no fault narrows a window."""

import json
import time
from datetime import UTC, datetime

from faults.running import busy_chain, judge
from faults.stage import FIRST
from fixtures.damage import add_superseded_version
from fixtures.deployment import deploy
from fixtures.folders import write_ledger_files, write_served, write_stellarindex_lake


def test_rows_beyond_every_ledger_are_found_and_rows_of_no_source_are_counted(tmp_path):
    indexer = deploy(busy_chain(3))
    served = write_served(indexer, tmp_path / "served")
    lines = (served / "trades.csv").read_text().splitlines(keepends=True)
    strays = [lines[1].replace("sdex", name) for name in ("rozo", "")]
    (served / "trades.csv").write_text(
        "".join([*lines, *strays, lines[1].replace(str(FIRST), str(2**32 - 1))])
    )
    lake = write_ledger_files(indexer, tmp_path / "lake")

    outcome = judge(
        tmp_path / "work", lake=lake, served=served, source=["sdex", "rozo"], from_=FIRST, to=FIRST + 2
    )

    assert [row["kind"] for row in outcome.findings] == ["unplaceable_row"]
    assert outcome.sources["sdex"]["served_left_out_count"] == 2


def test_a_filter_on_a_key_that_no_json_row_has_is_a_mistake(tmp_path):
    (tmp_path / "fills.jsonl").write_text(json.dumps({"ledger": FIRST, "type": "fill", "sold": 1}))
    table = {"source": "sdex", "filter": "kind = 'fill'", "columns": {"sold": "base_amount"}}
    (tmp_path / "layout.yml").write_text(json.dumps({"tables": {"fills": table}}))
    lake = write_ledger_files(deploy(busy_chain(1)), tmp_path / "lake")

    outcome = judge(
        tmp_path / "work", lake=lake, served=tmp_path / "fills.jsonl", layout=tmp_path / "layout.yml"
    )

    assert outcome.status == 2 and "has no column 'kind'" in outcome.error


def test_a_superseded_close_time_does_not_narrow_since(tmp_path):
    indexer = deploy(chain := busy_chain(40))
    add_superseded_version(indexer, "ledgers", FIRST + 35, close_time=datetime.fromtimestamp(0, UTC))
    lake = write_stellarindex_lake(indexer, tmp_path / "lake")
    since = f"{int(time.time()) - chain[FIRST + 2].close_time}s"

    outcome = judge(tmp_path / "work", lake=lake, source="sdex", since=since, to=chain.last)

    assert FIRST < outcome.sources["sdex"]["genesis_ledger"] < FIRST + 30
