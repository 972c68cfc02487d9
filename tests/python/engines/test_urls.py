import os
import subprocess
import sys

import pytest

from stellar_completeness.engines.servers import store_for
from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import is_database, parse_url, refuse_secrets


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@localhost/db",
        "postgresql://me:hun/ter2@localhost/db",
        "postgresql://me:hunter2#x@localhost/db",
        "postgresql://me:hunter2@x@localhost/db",
        "postgresql://me@localhost/db?password=hunter2",
        "postgresql://me@localhost/db?sslmode=require&sslpassword=hunter2",
        "postgresql://me@corp:hunter2@localhost/db",
        "postgresql://me:hun?a=ter2@localhost/db",
        "postgresql:///db?pass%77ord=hunter2",
        "postgresql:///db?oauth_client_secret=hunter2",
        "postgresql:///db?scram_client_key=hunter2",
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
        ("clickhouse://localhost/db", "USER@HOST"),
        ("clickhouse://default@localhost/db?hunter2=1", "only these options"),
        ("postgresql://me@[hunter2/db", "cannot be read"),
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


@pytest.mark.parametrize(
    ("url", "parameters", "address"),
    [
        ("postgresql:///db", {"dbname": "db"}, "/db"),
        ("postgres:///db?host=/run/pg&schema=raw", {"dbname": "db", "host": "/run/pg"}, "/run/pg/db"),
        ("postgresql://me@%2Frun%2Fpg:1", {"user": "me", "host": "/run/pg", "port": "1"}, "me@/run/pg:1/"),
        ("postgresql://a:1,b:2/db", {"host": "a,b", "port": "1,2", "dbname": "db"}, "a,b:1,2/db"),
        ("postgresql://?service=index", {"service": "index"}, "/?service=index"),
        ("postgresql://a:1/?user=me@corp", {"host": "a", "port": "1", "user": "me@corp"}, "me@corp@a:1/"),
        (
            "postgresql://a?channel_binding=require&work_schema=w&options=-c%20a%3Db+c&require_auth=password",
            {"host": "a", "channel_binding": "require", "options": "-c a=b+c", "require_auth": "password"},
            "a/",
        ),
    ],
)
def test_what_libpq_accepts_is_accepted(url, parameters, address):
    refuse_secrets(url)
    assert is_database(url)
    assert (parse_url(url).libpq_parameters, parse_url(url).address) == (parameters, address)


def test_the_connection_key_differs_with_every_option_but_our_own():
    def key(options):
        return parse_url(f"postgresql://me@a/db?{options}").connection_key

    options = ["", "host=b", "hostaddr=127.0.0.1", "port=1", "user=you", "dbname=other", "service=s"]
    options += ["options=-cx", "passfile=/p", "sslmode=disable", "sslkeylogfile=/k", "replication=true"]
    assert len(set(map(key, options))) == len(options)
    assert key("sslmode=require&port=1") == key("schema=raw&port=1&work_schema=w&sslmode=require")


@pytest.mark.parametrize(
    "text",
    [
        "host=localhost password=hunter2",
        "dbname=index password = 'hunter2'",
        "host=localhost pasword=hunter2",
        "sslpassword=hunter2",
        "Server=localhost;Uid=me;Pwd=hunter2;",
        "postgresql:/me:hunter2@localhost/db",
        "postgresql//me:hunter2@localhost/db",
        "postgresql://me:hunter2/db",
        " POSTGRESQL://me:hunter2@localhost/db",
        "postgresql+psycopg://me:hunter2@localhost/db",
        "me:hunter2@localhost/db",
        "mysql://me:hunter2@localhost/db",
        "jdbc:oracle:thin:me/hunter2",
        "md:index?motherduck_token=hunter2",
        "password=hunter2" + "x" * 300,
    ],
)
def test_a_connection_string_is_refused_and_not_repeated(text):
    with pytest.raises(UserError) as refusal:
        refuse_secrets(text)
    assert "hunter2" not in str(refusal.value)


def test_paths_and_other_urls_are_let_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "host=a").mkdir()
    paths = ["lake", "host=a", "source=sdex/token=XLM", "runs/2026-06-19T00:21", "me@corp/x.db", "C:/lake"]
    urls = [f"{scheme}://localhost/a" for scheme in ("http", "https", "s3", "gs", "file", "rpc+https")]
    for text in paths + urls:
        refuse_secrets(text)
        assert not is_database(text)


def test_only_a_postgres_url_needs_psycopg():
    script = """
import sys
sys.modules["psycopg"] = None
from stellar_completeness.settings.urls import refuse_secrets
for text in ("lake", "clickhouse://me@localhost/db", "postgresql:///db"):
    refuse_secrets(text)
    print(text)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert done.stdout.split() == ["lake", "clickhouse://me@localhost/db"]
    assert "pip install 'stellar-completeness[postgres]'" in done.stderr


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("channel_binding=require", "channel_binding for a lake. Set PGCHANNELBINDING"),
        ("options=-cx", "options for a lake. Set PGOPTIONS"),
        ("keepalives_count=3", "keepalives_count for a lake. Leave it out"),
        ("connect_timeout=soon", "are seconds"),
    ],
)
def test_an_option_that_dbt_would_drop_is_refused(option, advice):
    with pytest.raises(UserError, match=advice):
        store_for(f"postgresql://me@localhost/db?{option}").profile()


def test_an_option_that_dbt_gets_from_the_environment_is_accepted(monkeypatch):
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert store_for("postgresql://me@localhost/db?channel_binding=require").profile()["port"] == 5432


@pytest.mark.postgres
@pytest.mark.parametrize("way", ["hosts", "service", "environment"])
def test_dbt_is_sent_to_the_server_that_libpq_chose(postgres, way, tmp_path, monkeypatch):
    url, password = "postgresql:///lake?sslmode=disable", os.environ["PGPASSWORD"]
    if way == "hosts":
        hosts = f"{tmp_path},127.0.0.1&port=1,{postgres.port}"
        url += f"&host={hosts}&user=verifier&target_session_attrs=read-write"
    elif way == "service":
        url = "postgresql://?service=index"
        entry = f"host=127.0.0.1 port={postgres.port} user=verifier dbname=lake sslmode=disable"
        (tmp_path / "services").write_text("\n".join(["[index]", *entry.split(), f"password={password}\n"]))
        monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
        monkeypatch.setenv("PGHOST", "localhost")
        monkeypatch.delenv("PGPASSWORD")
    else:
        for name, value in {"PGHOST": "127.0.0.1", "PGPORT": postgres.port, "PGUSER": "verifier"}.items():
            monkeypatch.setenv(name, str(value))
    store = store_for(url)
    profile = store.profile()

    place = [profile[key] for key in ("host", "port", "user", "dbname", "sslmode")]
    assert place == ["127.0.0.1", postgres.port, "verifier", "lake", "disable"]
    assert password not in repr(profile)
    assert os.environ["DBT_ENV_SECRET_PGPASSWORD"] == password
    assert store.query("select current_user as role") == [{"role": "verifier"}]


@pytest.mark.postgres
def test_options_reach_the_server_and_an_unknown_service_is_named(postgres, tmp_path, monkeypatch):
    store = store_for(postgres.url("served", "reader", options="-c%20work_mem%3D77kB"))
    assert store.query("show work_mem") == [{"work_mem": "77kB"}]

    (tmp_path / "services").touch()
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    with pytest.raises(UserError, match='service "nowhere" not found'):
        store_for("postgresql://?service=nowhere").check()
