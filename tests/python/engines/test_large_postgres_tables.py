"""Partitioned tables are read slice by slice, and unchanged ledgers are not digested again."""

import pytest

from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.folders import write_own_lake
from fixtures.operations import Atom, Trade
from stellar_completeness.runs.runner import verify
from stellar_completeness.served import partitions
from stellar_completeness.served import postgres as served_postgres
from stellar_completeness.served.remote import connected, fetch_once

pytestmark = [pytest.mark.postgres, pytest.mark.xdist_group("large_postgres_tables")]
FIRST, COUNT = 64_000_000, 12
COLUMNS = {"item": "item_index", "sold": "base_amount", "bought": "quote_amount"}
LAYOUT = {"tables": {"fills": {"source": "sdex", "key": "item", "columns": COLUMNS, "filter": "item < 9"}}}


@pytest.fixture
def database(postgres, monkeypatch):
    monkeypatch.setattr(partitions, "MOST_PARTITIONS", 2)
    postgres.execute("drop schema if exists large cascade", "create schema large", database="served")
    return lambda *statements: postgres.execute("set search_path = large", *statements, database="served")


@pytest.fixture
def statements(monkeypatch):
    """Each statement that is sent, with its parameters."""
    fetch_text, sent = served_postgres.fetch_text, []

    def noting(connection, statement, parameters):
        sent.append((statement, parameters))
        return fetch_text(connection, statement, parameters)

    monkeypatch.setattr(served_postgres, "fetch_text", noting)
    return sent


@pytest.fixture
def findings(postgres, database, tmp_path):
    """The table has a partition for each ledger's hour. Each ledger has two trades."""
    chain = Chain(first=FIRST, classic_events=False)
    for _ in range(COUNT):
        chain.close(Trade([Atom(5, 7), Atom(2**32 + 1, 3)]))
    settings = {"lake": str(write_own_lake(deploy(chain), tmp_path / "lake")), "layout": LAYOUT}
    settings |= {"served": postgres.url("served", "reader", schema="large"), "from_ledger": FIRST}
    database(
        "create table fills (ledger int, ts timestamptz, item int, sold bigint, bought numeric)"
        " partition by range (ts)",
        "create table fills_rest partition of fills default",
        *(
            f"create table fills_{hour} partition of fills"
            f" for values from (to_timestamp({3600 * hour})) to (to_timestamp({3600 * hour + 3600}))"
            for hour in range(COUNT)
        ),
        f"insert into fills select {FIRST} + hour, to_timestamp(3600 * hour), item, sold, bought"
        f" from generate_series(0, {COUNT - 1}) as hour,"
        f" (values (0, 5, 7), (1, {2**32 + 1}, 3)) as trades (item, sold, bought)",
    )

    def findings(**given):
        found = verify(settings | {"to_ledger": FIRST + COUNT - 1} | given, tmp_path / "work").findings
        return sorted(((row["first_ledger"] or FIRST) - FIRST, row["kind"]) for row in found)

    return findings


def digested(statements, parameter):
    return {parameters[parameter] for statement, parameters in statements if "md5(" in statement}


def test_only_slices_that_hold_the_ledgers_are_read_and_a_row_at_a_wrong_time_is_found(
    findings, database, statements
):
    assert findings(to_ledger=FIRST + 2) == []
    assert digested(statements, 5) == {":7200", "7200:14400"}

    database(
        f"insert into fills values ({FIRST + 1}, '2031-01-01', 2, 1, 1), ({FIRST + 2}, null, 2, 1, 1)",
        "insert into fills values (null, to_timestamp(20000), 0, 1, 1), (null, to_timestamp(30000), 0, 1, 1)",
    )
    assert findings(to_ledger=FIRST + 2) == [(0, "unplaceable_row"), (1, "surplus_row"), (2, "surplus_row")]


def test_only_changed_ledgers_are_digested_again_and_no_change_is_missed(findings, database, statements):
    assert findings() == []
    statements.clear()
    assert findings() == [] and not digested(statements, 3)

    # Postgres's own hashes of the first two are the same as before, under any seed.
    database(
        f"update fills set sold = 0 where ledger = {FIRST + 1} and item = 1",
        f"update fills set bought = -bought where ledger = {FIRST + 2} and item = 0",
        f"update fills set sold = bought, bought = sold where ledger = {FIRST + 3} and item = 0",
        f"update fills set bought = 10 - bought where ledger = {FIRST + 4}",
        f"delete from fills where ledger = {FIRST + 5}",
    )
    wanted = [(n, "changed_row") for n in (1, 2, 3, 3, 4, 4)] + 2 * [(5, "missing_row")]
    assert findings() == wanted
    (places,) = digested(statements, 3)
    assert sorted(map(int, places.split(","))) == [FIRST + n for n in (1, 2, 3, 4)]
    assert findings() == wanted

    doubled = COLUMNS | {"sold": {"expected": "base_amount", "served": "2 * sold"}}
    layout = {"tables": {"fills": LAYOUT["tables"]["fills"] | {"columns": doubled}}}
    assert findings(layout=layout, to_ledger=FIRST) == 2 * [(0, "changed_row")]


@pytest.mark.parametrize(
    ("key_type", "value"),
    [
        ("timestamp", "timestamp '2026-01-01 00:00:00.5' + {} * interval '1 hour'"),
        ("date", "date '2026-01-01' + {}"),
        ("bigint", "1000 * ({} - 3)"),
    ],
)
def test_the_slices_hold_each_row_once_and_lock_only_their_own_partitions(
    postgres, database, key_type, value
):
    database(
        f'create table t ("Key" {key_type}) partition by range ("Key")',
        *(
            f"create table t_{n} partition of t"
            f" for values from ({value.format(n)}) to ({value.format(n + 1)})"
            for n in range(12)
        ),
        f"insert into t select {value.format('n')} from generate_series(0, 11) as n",
    )
    url = postgres.url("served", "reader")
    (sliced,) = partitions.sliced_tables(lambda sql: fetch_once(url, sql), ["large.t"]).values()
    locks = "select count(*) from pg_locks where cast(cast(relation as regclass) as text) like 'large.t\\_%'"
    with connected(url) as fetch:
        counted = [
            fetch(f"select count(*), ({locks}) from {sliced.relation} as t", [*[""] * 5, it])[0]
            for it in sliced.slices
        ]

    assert len(counted) == 6 and sum(int(rows) for rows, _ in counted) == 12
    assert max(int(locked) for _, locked in counted) <= 3


def test_a_hypertable_is_cut_where_timescales_catalogue_says(postgres, database):
    """A table with the columns of that view stands in for the extension."""
    database(
        "create table t (ts timestamptz)",
        "create schema timescaledb_information",
        "create table timescaledb_information.chunks as select name 'large' as hypertable_schema,"
        " name 't' as hypertable_name, name 'large' as chunk_schema, name 'gone' as chunk_name,"
        " name 'ts' as primary_dimension, regtype 'timestamptz' as primary_dimension_type,"
        " to_timestamp(100 * n) as range_start, cast(null as bigint) as range_start_integer"
        " from generate_series(0, 4) as n",
    )
    url = postgres.url("served", "reader")
    found = partitions.sliced_tables(lambda sql: fetch_once(url, sql), ["large.t"])
    database("drop schema timescaledb_information cascade")

    assert found["large.t"].slices == [":200", "200:400", "400:"]
