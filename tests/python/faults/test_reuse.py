"""What a run takes from earlier ones, and what it makes of a second look."""

import json
import os
import subprocess
import sys
from copy import deepcopy

import pytest

from faults.running import busy_chain, judge, meanwhile, stored
from faults.stage import FIRST
from fixtures.chain import Chain
from fixtures.damage import drop, overwrite
from fixtures.deployment import deploy
from fixtures.folders import write_ledger_files, write_own_lake, write_served, write_stellarindex_lake
from fixtures.operations import Atom, Event, Trade, emit
from fixtures.scenarios import aquarius
from fixtures.scenarios.bridges import ROZO, rozo_payment
from fixtures.values import contract, symbol
from servers.ledger_sources import Server, data_lake, serving
from servers.tables import put_in_postgres
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import verify

POOL = contract("overlooked pool")
LAYOUT = {
    "tables": {
        "offers": {"table": "trades", "source": "sdex", "filter": "source = 'sdex'"},
        "swaps": {"table": "trades", "source": "aquarius", "rows": "trade", "filter": "source = 'aquarius'"},
        "payments": {"table": "rozo_events", "source": "rozo"},
    }
}
for entry in LAYOUT["tables"].values():
    entry["columns"] = {"tx_hash": "tx_hash"}


def test_a_new_pool_a_new_table_and_an_edited_layout_redo_only_their_own_parts(tmp_path):
    """Of three ranges, the pool trades in the second and Rozo is used in the last two."""
    chain = Chain(FIRST)
    for number in range(30):
        events = [
            aquarius.swap(1, 2, POOL if number == 15 else aquarius.POOL),
            *[rozo_payment(5)] * (number > 9),
        ]
        chain.close(Trade([Atom(1, 2)]), *map(emit, events))
    indexer, work = deploy(chain), tmp_path / "work"
    settings = {"from_ledger": FIRST, "range_size": 10, "layout": deepcopy(LAYOUT)}
    settings["lake"] = write_ledger_files(indexer, tmp_path / "lake")
    settings["served"] = write_served(indexer, tmp_path / "served")
    tables = settings["layout"]["tables"]

    def redone(read, reused):
        """The entry and range of each part that a run makes. `source/` holds what did not decode."""
        verdict = verify(settings, work)
        assert f"Read {read} span(s) of ledgers, and reused {reused} from" in verdict.text
        return verdict.passes, set(
            stored(
                work,
                f"""select coalesce(entry, part), (span_first - {FIRST}) // 10
                from int_completeness__kept_parts left join int_completeness__targets using (part)
                where run_id = '{verdict.sources[0]["run_id"]}' and part <> 'lake'""",
            )
        )

    def parts(names, ranges):
        return {(name, number) for name in names for number in ranges}

    of_rozo = parts(["payments", "rozo/"], [1, 2])
    assert redone(3, 0) == (False, parts(["offers", "sdex/", "swaps", "aquarius/"], [0, 1, 2]) | of_rozo)
    settings["registry"] = [{"source": "aquarius", "contract_id": POOL}]
    assert redone(1, 2) == (True, parts(["swaps", "aquarius/"], [1]))
    tables["places"] = tables["payments"] | {"columns": {"op_index": "op_index"}}
    assert redone(2, 1) == (True, parts(["places", "rozo/"], [1, 2]))
    tables["offers"]["columns"]["base_amount"] = "base_amount + 1"
    assert redone(3, 0) == (False, parts(["offers", "sdex/"], [0, 1, 2]))


def test_a_refresh_that_fails_before_it_has_replaced_the_facts_is_finished_by_the_next_run(tmp_path):
    """The table stands for one of an earlier release, whose results the first run after an upgrade drops."""
    settings = {"lake": write_ledger_files(deploy(busy_chain(2)), tmp_path / "lake"), "sources": ["sdex"]}
    bounds, work = {"from_ledger": FIRST, "to_ledger": "lake"}, tmp_path / "work"
    assert verify(settings | bounds, work).passes
    stored(work, "alter table int_completeness__headers drop column closed_at")
    stored(work, "update int_completeness__secret set code_key = 'earlier'")
    with pytest.raises(UserError, match="--to"):
        verify(settings, work)
    assert verify(settings | bounds, work).passes


PLUGIN = """
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import rules
from stellar_completeness.decoders import Source, event, i128

PAID = event("payment_event", body={"amount": i128}, rows="event", constants={"event_type": rules.KIND})
PAYMENTS = Source("payments_again", "", [PAID], contracts={"%s": "contract"})
"""


@pytest.fixture(scope="module")
def plugin_runs(tmp_path_factory):
    """The findings of two programs, the first with no home, between which an imported module changes."""
    folder, indexer = tmp_path_factory.mktemp("plugin"), deploy(busy_chain(1))
    (folder / "plugin.py").write_text(PLUGIN % ROZO)
    table = {
        "source": "payments_again",
        "key": "tx_hash",
        "columns": {it: it for it in ("tx_hash", "event_type")},
    }
    (folder / "layout.yml").write_text(json.dumps({"tables": {"rozo_events": table}}))
    write_own_lake(indexer, folder / "lake"), write_served(indexer, folder / "served")
    (folder / "file").touch()
    flags = f"verify --lake lake --served served --layout layout.yml --plugin plugin.py --from {FIRST} --json"
    results = []
    for kind, home in (("payment", folder / "file" / "home"), ("a transfer", folder)):
        (folder / "rules.py").write_text(f"KIND = {kind!r}")
        program = [sys.executable, "-c", "from stellar_completeness.cli import main; main()", *flags.split()]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        results.append(
            subprocess.run(
                program, cwd=folder, env=environment | {"HOME": str(home)}, capture_output=True, text=True
            )
        )
    return results


@pytest.mark.xdist_group("plugin")
def test_87_a_user_has_no_writable_home(plugin_runs):
    assert (plugin_runs[0].returncode, plugin_runs[0].stderr) == (0, "")


@pytest.mark.xdist_group("plugin")
def test_62_a_module_that_a_plugin_imports_changes(plugin_runs):
    findings = json.loads(plugin_runs[1].stdout)["findings"]
    assert [(row["kind"], row["expected"], row["served"]) for row in findings] == [
        ("changed_row", "a transfer", "payment")
    ]


@pytest.mark.postgres
def test_rows_that_change_before_the_second_look_leave_a_range(tmp_path, postgres):
    """By then the lake agrees with the served trade, and the served payment with the lake."""
    indexer = deploy(busy_chain(3))
    indexer.rows("sdex")[1]["quote_amount"] = 999
    indexer.rows("rozo")[2]["amount"] = 999
    put_in_postgres(postgres, "served", "second_look", indexer.served)
    lake = write_stellarindex_lake(indexer, tmp_path / "lake")

    def make_both_agree():
        result, trade = Trade([Atom(2, 999)]).result(), indexer.rows("sdex")[1]["tx_hash"]
        overwrite(indexer, "operation_results", FIRST + 1, "result_xdr", result.to_xdr_bytes(), tx_hash=trade)
        write_stellarindex_lake(indexer, lake)
        indexer.rows("rozo")[2]["amount"] = 3
        put_in_postgres(postgres, "served", "second_look", indexer.served)

    served = postgres.url("served", "reader", schema="second_look")
    with meanwhile("int_completeness__differing_ledgers", make_both_agree):
        outcome = judge(tmp_path / "work", lake=lake, served=served, source=["rozo", "sdex"], from_=FIRST)
    assert (outcome.places("sdex"), outcome.places("rozo")) == (
        [("changed_row", 1, 1)],
        [("changed_row", 2, 2)],
    )
    assert [row["row_key"] for row in outcome.findings] == [None, None]


def test_a_bucket_that_is_emptied_leaves_a_range_and_then_vouches_for_nothing_that_was_kept(tmp_path):
    """The trusted ledger above the tip is all that the second run would have to fetch."""
    chain = busy_chain(4)
    indexer, objects = deploy(chain), data_lake(chain)
    drop(indexer, indexer.rows("sdex")[1])
    scope = {"source": "sdex", "from_": FIRST, "to": FIRST + 2, "retries": 0}
    scope["trusted_hash"] = f"{FIRST + 3}:{chain[FIRST + 3].hash.hex()}"

    def empty():
        for key in [key for key in objects if "xdr" in key]:
            del objects[key]

    with Server(serving(objects)).running() as server:
        with meanwhile("int_completeness__differing_ledgers", empty):
            first = judge(
                tmp_path / "work", lake=server.url, served=write_served(indexer, tmp_path / "s"), **scope
            )
        second = judge(tmp_path / "work", lake=server.url, **scope)
    assert (first.places("sdex"), first.findings[0]["row_key"]) == ([("missing_row", 1, 1)], None)
    assert second.places("sdex") == [("missing_ledger", 0, 2)], second.error


def test_digests_of_a_span_that_was_cut_anew_are_not_counted_again(tmp_path):
    chain = Chain(FIRST)
    for number in range(20):
        chain.close(Trade([Atom(1, 2)]), *[emit(rozo_payment(5))] * (number == 15))
    indexer = deploy(chain)
    settings = {
        "lake": write_ledger_files(indexer, tmp_path / "lake"),
        "from_ledger": FIRST,
        "layout": LAYOUT,
    }
    settings |= {"served": write_served(indexer, tmp_path / "served"), "to_ledger": chain.last}

    def kinds(**given):
        return [row["kind"] for row in verify(settings | given, tmp_path / "work").findings]

    assert kinds(sources=["rozo"]) == kinds(sources=["sdex", "aquarius"], batch_rows=100) == []
    assert kinds(to_ledger=chain.last - 1, batch_rows=100) == []


def test_a_dropped_table_of_facts_is_filled_again_after_a_run_that_died(tmp_path):
    chain, work = busy_chain(2), tmp_path / "work"
    chain.close(emit(Event(ROZO, [symbol("new")])))
    settings = {"lake": write_ledger_files(deploy(chain), tmp_path / "lake"), "sources": ["rozo"]}
    settings |= {"from_ledger": FIRST, "to_ledger": chain.last}
    verify(settings, work)
    stored(work, "drop table int_completeness__shapes")

    with meanwhile("plan_batches", lambda: 1 / 0), pytest.raises(UserError):
        verify(settings, work)

    assert [row["kind"] for row in verify(settings, work).findings] == ["unrecognized_shape"]
