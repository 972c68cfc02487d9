"""ClickHouse keeps a range's results for as long as the parts that hold its rows stay the same."""

import json

import pytest

from engines.sites import SHARING_SITES, new_site, places, snapshot
from faults.kinds import CLICKHOUSE_WITH_POSTGRES
from faults.stage import FIRST
from fixtures.operations import Atom, Trade

pytestmark = [SHARING_SITES, *CLICKHOUSE_WITH_POSTGRES.marks]


@pytest.fixture(scope="module")
def changing(request, tmp_path_factory):
    return new_site(CLICKHOUSE_WITH_POSTGRES, tmp_path_factory.mktemp("changing"), request.getfixturevalue)


def decoded_ranges(site, verdict):
    (record,) = site.store.query(
        f"select fact from {site.work_schema}.run_records where run_id = '{verdict.sources[0]['run_id']}'"
        " and subject = 'reuse' and name = 'spans'"
    )
    return json.loads(record["fact"])


def test_only_ranges_whose_parts_changed_are_read_again_and_every_change_is_seen(changing, clickhouse):
    results = f"{changing.schema}.operation_results"
    other_trade = Trade([Atom(3, 5)]).result().to_xdr()
    inserted, patched, deleted = FIRST + 5, FIRST + 25, FIRST + 45

    clickhouse.execute(
        f"insert into {results}"
        f" select * replace ('{other_trade}' as result_xdr, ingested_at + 1 as ingested_at)"
        f" from {results} where ledger_seq = {inserted}",
    )
    verdict = changing.verify()
    assert decoded_ranges(changing, verdict) == {"reused": 2, "built": 1}
    assert places(verdict, "sdex") == [("changed_row", inserted)]

    clickhouse.execute(f"delete from {results} where ledger_seq = {deleted}")
    verdict = changing.verify()
    assert places(verdict, "sdex") == [("changed_row", inserted), ("census_mismatch", deleted)]

    # This kind of update leaves every part as it is, and adds a patch beside them.
    clickhouse.execute(f"update {results} set result_xdr = '{other_trade}' where ledger_seq = {patched}")
    verdict = changing.verify()
    assert places(verdict, "sdex") == [
        ("changed_row", inserted),
        ("changed_row", patched),
        ("census_mismatch", deleted),
    ]


def test_distributed_tables_give_the_same_verdict_and_nothing_is_reused(changing, clickhouse):
    local, everywhere = changing.schema, f"{changing.schema}_all"
    clickhouse.execute(
        f"create database {everywhere}",
        *(
            f"create table {everywhere}.{name} as {local}.{name}"
            f" engine = Distributed(one_shard, {local}, {name}, intDiv(ledger_seq, 1000000))"
            for name in changing.deployment.lake
        ),
    )
    lake = clickhouse.url(everywhere, work_schema=changing.work_schema)

    wanted, _, verdict = changing.verify(), changing.verify(lake=lake), changing.verify(lake=lake)

    assert decoded_ranges(changing, verdict) == {"reused": 0, "built": 3}
    assert [places(verdict, name) for name in ("rozo", "sdex")] == [
        places(wanted, name) for name in ("rozo", "sdex")
    ]
    assert snapshot(verdict, "sdex")["expected_row_count"] == snapshot(wanted, "sdex")["expected_row_count"]
