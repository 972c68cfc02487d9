"""Forgeries that were made to pass."""

import csv

import pytest

from faults.running import busy_chain, command, judge, stored
from faults.stage import FIRST
from fixtures.chain import Chain
from fixtures.damage import overwrite
from fixtures.deployment import deploy
from fixtures.folders import write_own_lake, write_served
from fixtures.operations import Atom, Trade, emit
from fixtures.scenarios import soroswap
from fixtures.values import TOKEN_A, TOKEN_B, address, struct

# They leave the sum of the rows' MD5 hashes as it was, when those have no key.
RAISED_BY = (1595100, 516548, 875948, 79033)
RUN_FIRST, RAISED_LEDGER = 63092987, 63092988


def test_51_amounts_are_raised_so_that_unkeyed_hashes_add_up_as_before(realdata, tmp_path):
    with (realdata / "expected/sdex-run/trades.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row, amount in zip(
        (it for it in rows if it["ledger"] == str(RAISED_LEDGER)), RAISED_BY, strict=False
    ):
        row["quote_amount"] = int(row["quote_amount"]) + amount
    (served := tmp_path / "served").mkdir()
    with (served / "trades.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    lake, work = tmp_path / "lake", tmp_path / "work"
    assert command("load", realdata / "ledger-meta/pubnet/run", "--lake", lake).exit_code == 0

    outcome = judge(work, lake=lake, served=served, source="sdex", from_=RUN_FIRST)
    assert [(row["kind"], row["first_ledger"]) for row in outcome.findings] == [
        ("changed_row", RAISED_LEDGER)
    ] * 4
    assert {int(row["served"]) - int(row["expected"]) for row in outcome.findings} == set(RAISED_BY)


def test_51_the_key_of_the_hashes_is_shown_nowhere_and_a_repeat_draws_another(tmp_path):
    indexer, work = deploy(busy_chain(2)), tmp_path / "work"
    places = {
        "lake": write_own_lake(indexer, tmp_path / "lake"),
        "served": write_served(indexer, tmp_path / "s"),
    }
    outcome = judge(work, source="sdex", from_=FIRST, **places)
    ((secret,),) = stored(work, "select secret from int_completeness__secret")
    for name in ("report", "record"):
        assert command(name, "--workdir", work, "--out", work / name).exit_code == 0
    shown = [path for path in work.rglob("*") if path.is_file() and path.name != "verdicts.duckdb"]
    assert len(shown) > 50
    assert [path for path in shown if secret.encode() in path.read_bytes()] == []
    assert secret not in repr(outcome)

    flags = [part for name, place in places.items() for part in (f"--{name}", place)]
    assert command("rerun", work / "record", *flags, "--workdir", work).exit_code == 0
    ((redrawn,),) = stored(work, "select secret from int_completeness__secret")
    assert (len(redrawn), redrawn != secret) == (32, True)


def test_53_the_tokens_of_an_announcement_below_from_are_swapped_and_served_so(tmp_path):
    chain = Chain(FIRST)
    chain.close(soroswap.new_pair())
    chain.idle(3)
    chain.close(emit(soroswap.sync(), soroswap.swap(1, 2)))
    indexer = deploy(chain)
    forged = struct(token_0=address(TOKEN_B), token_1=address(TOKEN_A), pair=address(soroswap.PAIR))
    overwrite(indexer, "contract_events", FIRST, "data_xdr", forged.to_xdr_bytes())
    indexer.rows("soroswap")[0].update(base_asset=TOKEN_B, quote_asset=TOKEN_A)
    lake, served = write_own_lake(indexer, tmp_path / "lake"), write_served(indexer, tmp_path / "served")

    outcome = judge(tmp_path / "work", lake=lake, served=served, source="soroswap", from_=FIRST + 3)
    assert outcome.places("soroswap") == [("hash_mismatch", 0, 0)]
    assert outcome.sources["soroswap"]["watermark_ledger"] == FIRST + 2


@pytest.mark.parametrize("is_relinked", [False, True], ids=["as it is", "with the forged hash in a column"])
def test_59_the_tip_is_forged_and_the_true_ledger_after_it_is_trusted(tmp_path, is_relinked):
    """A header that belies its columns leads nowhere, as if it were absent. The tip is then not anchored."""
    true, forged = busy_chain(5), busy_chain(3)
    tip = forged.close(Trade([Atom(9, 9)]))
    indexer = deploy(forged)
    indexer.ingest(true.ledgers[4:])
    if is_relinked:
        overwrite(indexer, "ledgers", FIRST + 4, "previous_hash", tip.hash)
    anchors = [f"{number}:{true[number].hash.hex()}" for number in (FIRST + 1, FIRST + 4)]

    lake = write_own_lake(indexer, tmp_path / "lake")
    outcome = judge(
        tmp_path / "work", lake=lake, source="sdex", from_=FIRST, to=FIRST + 3, trusted_hash=anchors
    )
    assert outcome.places("sdex") == ([] if is_relinked else [("anchor_mismatch", 2, 3)])
    assert outcome.sources["sdex"]["evidence"] == "hashed"
