"""A finding stays open until a run that checks its ledger, in the way that found it, clears it."""

import pytest

from faults.running import busy_chain, judge, stored
from faults.stage import FIRST
from fixtures.damage import drop, overwrite
from fixtures.deployment import deploy
from fixtures.folders import write_own_lake, write_served
from fixtures.scenarios.bridges import rozo_payment

pytestmark = pytest.mark.xdist_group("open_findings")

# With FIRST as 0. A broken link leaves its ledger's rows in doubt, whatever a later run finds of them.
OF_SDEX = {("sdex", "broken_link", 3, 3), ("sdex", "missing_row", 3, 3)}
LOST_RANGE, EARLY = ("sdex", "missing_row", 10, 19), ("rozo", "before_genesis", 0, 4)
FORGED = ("rozo", "hash_mismatch", 21, 21)
WRONG_ANCHOR = {(source, "anchor_mismatch", 23, 29) for source in ("rozo", "sdex")}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """By name, the exit status of each of six runs in one work folder, and what is open after it."""
    folder, chain = tmp_path_factory.mktemp("open"), busy_chain(27, FIRST + 3, name="another")
    indexer = deploy(busy_chain(3))
    indexer.ingest(chain.ledgers)
    call = chain[FIRST + 21].transactions[1].hash
    overwrite(
        indexer, "contract_events", FIRST + 21, "data_xdr", rozo_payment(7).data.to_xdr_bytes(), tx_hash=call
    )
    indexer.rows("rozo", ledger=FIRST + 21)[0]["amount"] = 7
    lake, rows, found = write_own_lake(indexer, folder / "lake"), indexer.rows("sdex"), {}
    drop(indexer, rows[3], *rows[10:20])

    def anchor(number):
        return f"{FIRST + number}:{chain[FIRST + number].hash.hex()}"

    def run(name, *flags, rozo_genesis=5, has_served=True, **options):
        options |= {"served": write_served(indexer, folder / "served")} if has_served else {}
        genesis = [f"sdex:{FIRST}", f"rozo:{FIRST + rozo_genesis}"]
        scope = {"lake": lake, "source": ["rozo", "sdex"], "genesis": genesis, "detail_ledgers": 1}
        status = judge(folder / "work", *flags, **scope, **options).status
        places = f"first_ledger - {FIRST}, last_ledger - {FIRST}"
        found[name] = (
            status,
            sorted(stored(folder / "work", f"select source, kind, {places} from completeness_open_findings")),
        )

    for name in ("first", "again"):
        run(name, trusted_hash=[anchor(22), f"{FIRST + 25}:{'ab' * 32}"])
    indexer.served["trades"].rows += rows[10:20]
    run("narrow", from_=FIRST + 13, to=FIRST + 16)
    run("lax", "--no-hash-proof", from_=FIRST + 5, trusted_hash=anchor(20))
    run("lake alone", rozo_genesis=4, has_served=False, trusted_hash=anchor(25), to=FIRST + 29)
    run("cleared", "--clear-open-findings", from_=FIRST + 28)
    return found


def test_what_is_found_again_is_open_once(runs):
    assert runs["first"] == runs["again"] == (1, sorted({*OF_SDEX, LOST_RANGE, EARLY, FORGED, *WRONG_ANCHOR}))


def test_a_narrower_run_passes_and_clears_only_its_own_part_of_a_range(runs):
    rest = {("sdex", "missing_row", 10, 12), ("sdex", "missing_row", 17, 19)}
    assert runs["narrow"] == (0, sorted({*OF_SDEX, *rest, EARLY, FORGED, *WRONG_ANCHOR}))


def test_a_run_clears_nothing_that_it_had_no_means_to_find(runs):
    """It has no hash proof, no anchor that high, and reads no event below the genesis."""
    assert runs["lax"] == (0, sorted({*OF_SDEX, EARLY, FORGED, *WRONG_ANCHOR}))


def test_a_run_with_no_served_side_clears_findings_of_the_lake_and_none_of_rows(runs):
    assert runs["lake alone"] == (1, sorted({*OF_SDEX, ("rozo", "before_genesis", 0, 3), FORGED}))


def test_open_findings_are_forgotten_on_request(runs):
    assert runs["cleared"] == (0, [])
