import duckdb
import pyarrow as pa
import pytest

from stellar_completeness.engines.duckdb_plugin import register_udfs
from stellar_completeness.engines.remote_postgres import query_postgres
from stellar_completeness.errors import UserError

pytestmark = pytest.mark.postgres


def query(url, statement, parameter=None):
    (rows,) = query_postgres(pa.array([url]), pa.array([statement]), pa.array([parameter], pa.string()))
    return [row["cells"] for row in rows.as_py()]


@pytest.fixture(scope="module")
def served(postgres):
    postgres.execute(
        "create schema remote",
        "create table remote.open as select 1 as ledger",
        "create table remote.guarded as select generate_series(1, 3) as ledger",
        "alter table remote.guarded enable row level security",
        "create policy some_rows on remote.guarded using (ledger > 1)",
        database="served",
    )
    return postgres.url("served", "reader", schema="remote")


def test_values_come_back_as_exact_text_whatever_the_servers_defaults(served):
    statement = r"select 2::numeric ^ 200, '\x00ff'::bytea, to_timestamp(0), null, 'é%s', '' from open"
    assert query(served, statement) == [
        [f"{2**200}.{'0' * 16}", r"\x00ff", "1970-01-01 00:00:00+00", None, "é%s", ""]
    ]


def test_the_parameter_stays_text(served):
    assert query(served, "select $1", "'; drop table open; --") == [["'; drop table open; --"]]


def test_duckdb_reads_the_rows_of_each_statement(served):
    with duckdb.connect() as connection:
        register_udfs(connection)
        rows = connection.execute(
            "select n, unnest(stellar_query_postgres(?, ?, n::text)).cells from range(3) t(n) order by all",
            [served, "select generate_series(1, $1::int)"],
        ).fetchall()
    assert rows == [(1, ["1"]), (2, ["1"]), (2, ["2"])]


@pytest.mark.parametrize(
    ("statement", "message"),
    [("delete from open", "read-only transaction"), ("commit; delete from open", "multiple commands")],
)
def test_even_a_superuser_cannot_write(postgres, served, statement, message):
    with pytest.raises(UserError, match=message):
        query(postgres.url("served", schema="remote"), statement)
    assert query(served, "select count(*) from open") == [["1"]]


def test_rows_hidden_by_a_policy_are_an_error(served):
    with pytest.raises(UserError, match=r'row-level security policy for table "guarded".*bypassrls'):
        query(served, "select count(*) from guarded")


def test_a_wrong_password_says_where_to_set_it_and_is_not_repeated(served, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    with pytest.raises(UserError, match=r"authentication failed.*Set PGPASSWORD") as refusal:
        query(served, "select 1")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.clickhouse
def test_clickhouse_reads_the_postgres_named_at_install_time(clickhouse_with_postgres, served):
    rows = clickhouse_with_postgres.execute(
        f"select r.cells from system.one array join stellar_query_postgres('{served}', "
        "'select ledger, null from open', null) as r"
    )
    assert rows == [(["1", None],)]


@pytest.mark.clickhouse
def test_clickhouse_users_cannot_connect_as_another_role(clickhouse_with_postgres, postgres):
    with pytest.raises(Exception, match=r"may not connect to postgres@.*--allow-served"):
        clickhouse_with_postgres.execute(
            f"select stellar_query_postgres('{postgres.url('served')}', 'select 1', null)"
        )


def test_functions_installed_in_postgres_connect_nowhere_by_default(postgres, served):
    with pytest.raises(Exception, match="may not connect to reader@"):
        postgres.execute(
            "select * from stellar_udfs.stellar_query_postgres("
            f"array[(1, '{served}', 'select 1', null)::stellar_udfs.stellar_query_postgres_input])",
            database="lake",
        )
