import pytest
from stellar_sdk import scval, xdr

from fixtures.chain import PUBNET, TESTNET, Chain
from fixtures.operations import Atom, Call, Event, Payment, Trade, Write, emit
from fixtures.transactions import Tx
from fixtures.values import TOKEN_A, VOID
from oracles.sdk_lake import as_rows, lake_rows
from stellar_completeness.errors import UserError
from stellar_completeness.lake.extract import extract_tables

NAME = scval.to_symbol("name")
EVENT = Event(TOKEN_A, [NAME])


def tables_of(*ledgers, passphrase=PUBNET, **options):
    tables = extract_tables([ledger.meta.to_xdr_bytes() for ledger in ledgers], passphrase, **options)
    for table in tables.values():
        table.validate(full=True)
    return tables


def census(ledger, **options):
    return tables_of(ledger, **options)["ledgers"].to_pylist()[0]


@pytest.mark.parametrize("meta_version", [2, 3, 4])
def test_each_meta_version_gives_the_rows_that_the_sdk_reads(meta_version):
    chain, trade = Chain(meta_version=meta_version), Trade([Atom(1, 2), Atom(0, 0), Atom(0, 1, kind="v0")])
    calls = [emit(EVENT, EVENT), Tx(emit(EVENT), fee_bump=True), Tx(emit(EVENT), fails=True)]
    chain.close(Tx(Payment(), trade), Tx(trade, fails=True), Tx(Payment(), is_rejected=True))
    chain.close()
    chain.close(Tx(trade, fee_bump=True), *(calls if meta_version > 2 else []))
    assert as_rows(tables_of(*chain.ledgers)) == lake_rows([ledger.meta for ledger in chain.ledgers], PUBNET)


def test_trades_of_failed_transactions_and_atoms_of_nothing_are_not_counted():
    atoms = [Atom(1, 2), Atom(0, 0), Atom(0, 5), Atom(5, 0, maker="ab" * 32, kind="liquidity_pool")]
    row = census(Chain().close(Trade(atoms), Tx(Trade(atoms), fails=True)))
    assert (row["transaction_count"], row["operation_count"], row["trade_count"]) == (2, 3, 3)


@pytest.mark.parametrize("meta_version", [3, 4])
def test_every_event_of_a_call_is_stored_and_indexed_ones_are_counted_apart(meta_version):
    system = Event(TOKEN_A, [NAME], type=xdr.ContractEventType.SYSTEM)
    tables = tables_of(
        Chain(meta_version=meta_version).close(emit(EVENT, system, Event(None, [NAME]), Event(TOKEN_A, [])))
    )
    assert tables["contract_events"]["event_index"].to_pylist() == [0, 1, 2, 3]
    assert tables["contract_events"]["contract_id"].to_pylist() == [TOKEN_A, TOKEN_A, None, TOKEN_A]
    assert tables["ledgers"].select(["event_count", "other_event_count"]).to_pylist() == [
        {"event_count": 1, "other_event_count": 3}
    ]


@pytest.mark.parametrize(
    ("settings", "transactions", "expected"),
    [
        ({}, [Payment()], True),
        ({}, [Tx(Payment(), is_rejected=True)], True),
        ({"classic_events": False, "fee_events": False}, [Payment(), emit(EVENT)], False),
        ({"meta_version": 3}, [Payment()], False),
        ({"meta_version": 2}, [], True),
    ],
    ids=["fee events", "only a fee event", "V4 without fee events", "V3", "no transactions"],
)
def test_classic_events_are_vouched_for_only_by_fee_events(settings, transactions, expected):
    assert census(Chain(**settings).close(*transactions))["has_classic_events"] is expected


def test_only_string_keys_whose_value_changed_are_kept():
    one, two = scval.to_uint32(1), scval.to_uint32(2)
    created, changed, same = (scval.to_string(name) for name in ("created", "changed", "same"))
    writes = [(created, one), (changed, two, one), (same, one, one), (NAME, two, one)]
    call = Call(TOKEN_A, "write", writes=[Write(TOKEN_A, *write) for write in writes])
    keys = tables_of(Chain().close(call, Tx(call, fails=True)))["contract_data_keys"]
    assert keys["key_xdr"].to_pylist() == [created.to_xdr_bytes(), changed.to_xdr_bytes()]
    assert keys["contract_id"].to_pylist() == [TOKEN_A, TOKEN_A]


def test_soroban_only_keeps_every_result_but_only_the_envelopes_and_events_of_successful_calls():
    ledger = Chain().close(Trade([Atom(1, 2)]), emit(EVENT), Tx(emit(EVENT), fails=True))
    tables = tables_of(ledger, soroban_only=True)
    assert tables["transactions"]["envelope_xdr"].is_valid().to_pylist() == [False, True, False]
    assert tables["transactions"]["return_value_xdr"].to_pylist() == [None, VOID.to_xdr_bytes(), None]
    assert tables["transactions"]["result_xdr"].null_count == 0
    assert tables["contract_events"]["tx_index"].to_pylist() == [1]
    row = census(ledger, soroban_only=True)
    assert (len(tables["fee_events"]), row["fee_event_count"]) == (0, None)
    assert (row["event_count"], row["trade_count"], row["is_soroban_only"]) == (1, 1, True)


def test_a_ledger_larger_than_the_buffers_is_stored_whole_between_small_ones():
    chain = Chain(diagnostics=False)
    chain.close(emit(EVENT))
    chain.close(emit(Event(TOKEN_A, [VOID] * 70_000, scval.to_bytes(bytes(9 * 2**20)))))
    chain.close(emit(EVENT))
    events = tables_of(*chain.ledgers)["contract_events"].to_pylist()
    assert [(len(row["topics_xdr"]), len(row["data_xdr"])) for row in events] == [
        (1, 4),
        (70_000, 9 * 2**20 + 8),
        (1, 4),
    ]


def test_a_ledger_of_another_known_network_names_that_network():
    with pytest.raises(UserError, match="is from testnet, not pubnet"):
        tables_of(Chain(passphrase=TESTNET).close(Payment()))


def test_a_result_without_its_envelope_is_refused():
    ledger = Chain().close(Payment(1), Payment(2))
    ledger.meta.v2.tx_processing[1] = ledger.meta.v2.tx_processing[0]
    with pytest.raises(UserError, match="matches none of its transactions on pubnet"):
        tables_of(ledger)


def test_an_envelope_without_a_result_is_refused():
    ledger = Chain().close(Payment(1), Payment(2))
    ledger.meta.v2.tx_processing.pop()
    with pytest.raises(UserError, match="does not have one result for each transaction"):
        tables_of(ledger)


def test_ledger_zero_is_refused():
    with pytest.raises(UserError, match="ledger 0"):
        tables_of(Chain(first=0).close())
