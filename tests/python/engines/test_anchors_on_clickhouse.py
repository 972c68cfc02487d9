"""A server reads the history archive that it was allowed to, and judges its own lake by it."""

import pytest

from engines.sites import places, snapshot
from faults.kinds import CLICKHOUSE
from faults.stage import FIRST
from fixtures.archive import archive_files
from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.folders import write_files
from fixtures.operations import Atom, Trade
from stellar_completeness.runs.runner import verify

pytestmark = pytest.mark.clickhouse


def test_30_a_chain_that_leaves_the_archives_fails_from_there(request, tmp_path_factory, clickhouse):
    true, forged = Chain(first=FIRST), Chain(first=FIRST)
    for chain, amount in ((true, 4), (forged, 5)):
        chain.idle(10)
        chain.close(Trade([Atom(3, amount)]))
        chain.idle(53)
    folder = tmp_path_factory.mktemp("anchors")
    settings = CLICKHOUSE.install(deploy(forged), folder, request.getfixturevalue)
    archive = write_files(archive_files(true), clickhouse.lakes / "archive")

    verdict = verify(
        settings | {"sources": ["sdex"], "from_ledger": FIRST, "archive": archive}, folder / "work"
    )

    assert places(verdict, "sdex") == [("anchor_mismatch", FIRST + 10)]
    assert snapshot(verdict, "sdex")["watermark_ledger"] == FIRST + 9
