"""The hash proof and anchors, with ClickHouse reading our Parquet lake."""

import pytest

from engines.sites import places, snapshot
from faults.kinds import CLICKHOUSE
from faults.stage import FIRST
from fixtures.archive import archive_files
from fixtures.chain import Chain
from fixtures.damage import overwrite
from fixtures.deployment import deploy
from fixtures.folders import write_files
from fixtures.operations import Atom, Trade, emit
from fixtures.scenarios.bridges import rozo_payment
from stellar_completeness.runs.runner import verify

pytestmark = [pytest.mark.clickhouse, pytest.mark.xdist_group("clickhouse_proof")]
LAST = FIRST + 63


@pytest.fixture(scope="module")
def chain():
    chain = Chain(first=FIRST)
    for amount in (5, 6):
        chain.close(emit(rozo_payment(amount)), Trade([Atom(3, 4)]))
    chain.idle(LAST - chain.last)
    return chain


@pytest.fixture(scope="module")
def judge(request, tmp_path_factory, chain):
    """Verifies the chain with its second payment forged in the lake and the served table alike."""
    deployment, folder = deploy(chain), tmp_path_factory.mktemp("proof")
    call = chain[FIRST + 1].transactions[0].hash
    overwrite(
        deployment,
        "contract_events",
        FIRST + 1,
        "data_xdr",
        rozo_payment(7).data.to_xdr_bytes(),
        tx_hash=call,
    )
    deployment.rows("rozo")[1]["amount"] = 7
    scope = {"sources": ["rozo", "sdex"], "from_ledger": FIRST}
    scope |= CLICKHOUSE.install(deployment, folder, request.getfixturevalue)
    return lambda **settings: verify(scope | settings, folder / "work")


def test_29_a_forged_event_is_caught_and_the_trades_are_anchored_by_an_archive(judge, chain, clickhouse):
    verdict = judge(archive=write_files(archive_files(chain), clickhouse.lakes / "archive"))

    assert places(verdict, "rozo") == [("hash_mismatch", FIRST + 1)]
    assert (snapshot(verdict, "sdex")["status"], snapshot(verdict, "sdex")["evidence"]) == (
        "complete",
        "anchored",
    )


def test_30_a_chain_that_lacks_a_trusted_hash_fails_from_the_last_one_that_it_has(judge, chain):
    verdict = judge(trusted_hashes=[f"{FIRST + 9}:{chain[FIRST + 9].hash.hex()}", f"{LAST}:{'ab' * 32}"])

    assert places(verdict, "sdex") == [("anchor_mismatch", FIRST + 10)]
    assert snapshot(verdict, "sdex")["watermark_ledger"] == FIRST + 9
