import pyarrow as pa
import pytest

from stellar_completeness.errors import UserError
from stellar_completeness.served.remote import query_served

pytestmark = [pytest.mark.postgres, pytest.mark.xdist_group("remote_postgres")]
REQUEST = "'{}', 'select 1', '', '', '', '', '', ''"


def query(url, statement, parameter=""):
    (rows,) = query_served(*(pa.array([text]) for text in (url, "{}", statement, parameter, *[""] * 5)))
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
    statement = r"select 2::numeric ^ 200, '\x00ff'::bytea, to_timestamp(0), null, 'é%s', '' from remote.open"
    assert query(served, statement) == [
        [f"{2**200}.{'0' * 16}", r"\x00ff", "1970-01-01 00:00:00+00", None, "é%s", ""]
    ]


def test_the_parameter_stays_text(served):
    assert query(served, "select $1", "'; drop table open; --") == [["'; drop table open; --"]]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("delete from remote.open", "read-only transaction"),
        ("commit; delete from remote.open", "multiple commands"),
    ],
)
def test_even_a_superuser_cannot_write(postgres, served, statement, message):
    with pytest.raises(UserError, match=message):
        query(postgres.url("served", schema="remote"), statement)
    assert query(served, "select count(*) from remote.open") == [["1"]]


def test_rows_hidden_by_a_policy_are_an_error(served):
    with pytest.raises(UserError, match=r'row-level security policy for table "guarded".*bypassrls'):
        query(served, "select count(*) from remote.guarded")


def test_a_wrong_password_says_where_to_set_it_and_is_not_repeated(served, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    with pytest.raises(UserError, match=r"authentication failed.*Set PGPASSWORD") as refusal:
        query(served, "select 1")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.clickhouse
def test_clickhouse_users_cannot_connect_as_another_role(clickhouse_with_postgres, postgres):
    with pytest.raises(Exception, match=r"may not connect to postgres@.*--allow-served"):
        clickhouse_with_postgres.execute(
            f"select stellar_query_served('{postgres.url('served')}', {REQUEST})"
        )


def test_functions_installed_in_postgres_connect_nowhere_by_default(postgres, served):
    with pytest.raises(Exception, match="may not connect to reader@"):
        postgres.execute(
            "select * from stellar_udfs.stellar_query_served("
            f"array[(1, '{served}', {REQUEST})::stellar_udfs.stellar_query_served_input])",
            database="lake",
        )
