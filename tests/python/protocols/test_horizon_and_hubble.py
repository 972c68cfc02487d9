import json
from math import inf, nextafter

import pytest

from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.folders import served_files, write_files, write_own_lake
from fixtures.operations import Atom, Trade
from fixtures.scenarios import play_round
from fixtures.scenarios.watched import WATCHED
from fixtures.values import i128
from protocols.other_indexers import horizon_tables, hubble_tables
from servers.tables import put_in_postgres
from stellar_completeness.runs.runner import verify

HUBBLE = {"extends": "hubble", "sources": {"contract_events": {"contracts": [WATCHED]}}}


@pytest.fixture(scope="module")
def chain():
    """Its last trade is too large for a float to hold every stroop of it."""
    chain = Chain()
    play_round(chain, ["sdex", "contract_events"])
    chain.close(Trade([Atom(2**63 - 1, 2**53 + 1)]))
    return chain


@pytest.fixture(scope="module")
def lake(chain, tmp_path_factory):
    return write_own_lake(deploy(chain), tmp_path_factory.mktemp("lake"))


@pytest.fixture
def check(chain, lake, tmp_path):
    def run(layout, served, sources):
        """`served` is a URL, or tables to write as CSV."""
        if isinstance(served, dict):
            served = write_files(served_files(served), tmp_path / "served")
        scope = {"from_ledger": chain.first, "to_ledger": chain.last, "sources": sources}
        return verify({"lake": lake, "served": served, "layout": layout, **scope}, tmp_path / "work")

    return run


def states(verdict):
    selected = (row for row in verdict.sources if row["is_selected"])
    return {row["source"]: (row["status"], row["watermark_ledger"]) for row in selected}


def faults(verdict):
    return sorted((row["first_ledger"], row["kind"], row["column_name"] or "") for row in verdict.findings)


def ledger_of(trade):
    return trade["history_operation_id"] >> 32


@pytest.mark.postgres
def test_horizon_in_postgres_is_complete_whichever_side_of_a_trade_is_its_base(chain, check, postgres):
    tables = horizon_tables(chain)
    assert {row["base_is_seller"] for row in tables["history_trades"].rows} == {True, False}
    put_in_postgres(postgres, "served", "horizon", tables)

    verdict = check("horizon", postgres.url("served", "reader", schema="horizon"), ["sdex"])

    assert (states(verdict), verdict.findings) == ({"sdex": ("complete", chain.last)}, [])


def test_horizon_is_incomplete_at_a_lost_trade_a_wrong_stroop_and_a_dangling_account(chain, check):
    tables = horizon_tables(chain)
    rows = tables["history_trades"].rows
    turned = next(row for row in rows if not row["base_is_seller"])
    lost, largest = rows.pop(0), rows[-1]
    turned["base_account_id"] = 999
    largest["base_amount"] -= 1

    verdict = check("horizon", tables, ["sdex"])

    assert states(verdict) == {"sdex": ("incomplete", ledger_of(lost) - 1)}
    assert faults(verdict) == [
        (ledger_of(lost), "missing_row", ""),
        (ledger_of(turned), "changed_row", "buyer"),
        (chain.last, "changed_row", "sold_amount"),
    ]


def test_hubble_is_complete_with_rounded_amounts_and_diagnostic_copies(chain, check):
    verdict = check(HUBBLE, hubble_tables(chain), ["sdex", "contract_events"])

    assert states(verdict) == dict.fromkeys(["sdex", "contract_events"], ("complete", chain.last))
    assert verdict.findings == []


def test_hubble_is_incomplete_at_the_next_float_a_repeated_trade_and_an_altered_event(chain, check):
    tables = hubble_tables(chain)
    trades, events = tables["history_trades"].rows, tables["history_contract_events"].rows
    trades[-1]["selling_amount"] = nextafter(trades[-1]["selling_amount"], inf)
    trades.append(trades[0])
    altered = next(row for row in events if row["contract_id"] == WATCHED)
    altered["data"] = json.dumps(i128(-1).to_xdr())

    verdict = check(HUBBLE, tables, ["sdex", "contract_events"])

    assert states(verdict) == {
        "sdex": ("incomplete", ledger_of(trades[0]) - 1),
        "contract_events": ("incomplete", altered["ledger_sequence"] - 1),
    }
    assert faults(verdict) == [
        (ledger_of(trades[0]), "surplus_row", ""),
        (altered["ledger_sequence"], "changed_row", "data"),
        (chain.last, "changed_row", "selling_amount"),
    ]
