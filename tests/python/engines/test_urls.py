import pytest

from stellar_completeness.engines.servers import store_for
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import parse_url


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@localhost/db",
        "postgresql://me:hun/ter2@localhost/db",
        "postgresql://me:hunter2#x@localhost/db",
        "postgresql://me:hunter2@x@localhost/db",
        "postgresql://me@localhost/db?password=hunter2",
        "postgresql://me@localhost/db?sslmode=require&sslpassword=hunter2",
        "clickhouse://default:hunter2@localhost/stellar",
        "clickhouses://default@localhost/stellar?PASSWORD=hunter2",
    ],
)
def test_a_password_in_a_url_is_refused_and_not_repeated(url):
    with pytest.raises(UserError, match=r"holds a password.*set (PG|CLICKHOUSE_)PASSWORD") as refusal:
        parse_url(url)
    assert "ter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("mysql://me:hunter2@localhost/db", "must start with"),
        ("postgresql://me:hunter2/db", "cannot be read"),
        ("postgresql://me%3Ahunter2@localhost/db", "holds a password"),
        ("postgresql://me@localhost/db?hunter2", "cannot be read"),
        ("postgresql://me@localhost/db?hunter2=1", "only these options"),
        ("postgresql://localhost/db", "USER@HOST"),
        ("clickhouse://default@localhost", "DATABASE"),
        ("postgresql://me@localhost/%7B%7B1%7D%7D", "no spaces or braces"),
        ("postgresql://me@localhost/db?schema=a;b", "only letters"),
        ("clickhouse://default@localhost/stellar?work_schema=stellar", "is only read"),
        ("postgresql://me@localhost/db?work_schema=public", "is only read"),
    ],
)
def test_a_malformed_url_is_refused_with_the_reason(url, message):
    with pytest.raises(UserError, match=message) as refusal:
        parse_url(url)
    assert "hunter2" not in str(refusal.value)


def test_a_clickhouse_url_reads_its_database_and_writes_to_ours(monkeypatch):
    monkeypatch.setenv("CLICKHOUSE_PASSWORD", "hunter2")
    url = "clickhouses://auditor@localhost/stellar"
    profile = store_for(url).profile()

    assert parse_url(url).schema == "stellar"
    assert (profile["port"], profile["secure"], profile["user"]) == (8443, True, "auditor")
    assert profile["schema"] == "stellar_completeness"
    assert "hunter2" not in repr(profile)


def test_a_postgres_url_carries_its_schemas_and_tls_mode(monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    url = "postgresql://auditor@[::1]:6432/index?schema=raw&work_schema=audit&sslmode=require"
    profile = store_for(url).profile()

    assert parse_url(url).schema == "raw"
    assert (profile["host"], profile["port"], profile["dbname"]) == ("::1", 6432, "index")
    assert (profile["schema"], profile["sslmode"]) == ("audit", "require")
    assert "hunter2" not in repr(profile)
