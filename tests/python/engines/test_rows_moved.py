"""What crosses the wire between another engine and a served Postgres."""

import pytest

from engines.sites import snapshot
from faults.kinds import DUCKDB_WITH_POSTGRES
from faults.stage import FIRST
from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.operations import Atom, Trade
from stellar_completeness.runs.runner import verify
from stellar_completeness.served import postgres as served_postgres

pytestmark = pytest.mark.postgres


def test_a_clean_run_moves_rows_in_proportion_to_ledgers(request, tmp_path_factory, monkeypatch):
    fetch_text, moved = served_postgres.fetch_text, []

    def counting(connection, statement, parameters):
        rows = fetch_text(connection, statement, parameters)
        moved[-1] += len(rows)
        return rows

    monkeypatch.setattr(served_postgres, "fetch_text", counting)
    installed = {}
    for ledgers, trades in [(10, 1), (10, 200), (30, 1)]:
        chain = Chain(first=FIRST, classic_events=False)
        for _ in range(ledgers):
            chain.close(Trade([Atom(1 + n, 2) for n in range(trades)]))
        folder = tmp_path_factory.mktemp("moved")
        installed[ledgers * trades] = DUCKDB_WITH_POSTGRES.install(
            deploy(chain), folder, request.getfixturevalue
        )

    scope = {"sources": ["sdex"], "from_ledger": FIRST}
    for row_count, places in installed.items():
        moved.append(0)
        sdex = snapshot(verify(scope | places, tmp_path_factory.mktemp("work")), "sdex")
        assert (sdex["status"], sdex["served_row_count"]) == ("complete", row_count)

    sparse, dense, longer = moved
    assert dense == sparse
    # For each further ledger, one digest and one row of the ingest log come back.
    assert longer == sparse + 2 * 20
