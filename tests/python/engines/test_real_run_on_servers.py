"""Fifteen consecutive pubnet ledgers, in tables with StellarIndex's column types, engines and keys."""

import gzip

import pytest
from stellar_sdk import xdr

from engines.sites import snapshot
from faults.kinds import CLICKHOUSE_WITH_POSTGRES, POSTGRES
from fixtures.chain import PUBNET
from fixtures.deployment import Deployment
from fixtures.served_tables import empty_tables
from oracles.sdk_stellarindex_lake import stellarindex_lake
from stellar_completeness.runs.runner import verify
from usage.running import read_csv

pytestmark = pytest.mark.xdist_group("real_run_on_servers")
# Rozo has no event here. It is judged so that every contract event is counted and given its shape.
SCOPE = {"sources": ["rozo", "sdex"], "from_ledger": 63092987, "to_ledger": 63093001}


@pytest.fixture(scope="module")
def real(realdata):
    files = sorted((realdata / "ledger-meta/pubnet/run").glob("*.xdr.gz"))
    metas = (xdr.LedgerCloseMeta.from_xdr_bytes(gzip.decompress(path.read_bytes())) for path in files)
    served = empty_tables()
    trades = served["trades"]
    trades.rows = [
        dict.fromkeys(trades.columns) | row for row in read_csv(realdata / "expected/sdex-run/trades.csv")
    ]
    return Deployment(PUBNET, [], stellarindex_lake(metas, PUBNET), served)


@pytest.mark.parametrize(
    ("kind", "database"),
    [
        pytest.param(kind, database, id=kind.name, marks=kind.marks)
        for kind, database in [(CLICKHOUSE_WITH_POSTGRES, "served"), (POSTGRES, "lake")]
    ],
)
def test_it_is_complete_and_a_deleted_trade_is_named(
    request, tmp_path_factory, postgres, real, kind, database
):
    folder = tmp_path_factory.mktemp(f"real_{kind.name}")
    settings = SCOPE | kind.install(real, folder, request.getfixturevalue)

    verdict = verify(settings, folder / "work")

    sdex = snapshot(verdict, "sdex")
    assert (verdict.findings, verdict.passes) == ([], True)
    assert (sdex["status"], sdex["evidence"], sdex["expected_row_count"]) == ("complete", "counted", 1153)

    trade = next(row for row in real.served["trades"].rows[400:] if int(row["op_index"]) >= 1024)
    ledger, tx_hash, op_index = int(trade["ledger"]), trade["tx_hash"], int(trade["op_index"])
    postgres.execute(
        f"delete from {folder.name}.trades where tx_hash = '{tx_hash}' and op_index = {op_index}",
        database=database,
    )

    verdict = verify(settings, folder / "work")

    assert [
        (row["kind"], row["first_ledger"], row["tx_hash"], row["op_index"]) for row in verdict.findings
    ] == [("missing_row", ledger, tx_hash, op_index // 1024)]
    assert snapshot(verdict, "sdex")["watermark_ledger"] == ledger - 1
