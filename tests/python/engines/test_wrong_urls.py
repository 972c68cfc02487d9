"""Each wrong URL gives one message, which names the cause."""

import socket

import pytest

from usage.running import DEMO, FIXTURES, cli, verify_json

POSTGRES, CLICKHOUSE = pytest.mark.postgres, pytest.mark.clickhouse


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture
def message(tmp_path):
    def of(flag, url):
        result = cli("verify", *(() if flag == "--lake" else DEMO), flag, url, "--workdir", tmp_path)
        assert (result.exit_code, result.stdout) == (2, "")
        (line,) = result.stderr.splitlines()
        written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
        assert not any(b"hunter2" in text for text in [line.encode(), *written])
        return line

    return of


@pytest.mark.parametrize("flag", ["--lake", "--served"])
def test_an_unknown_scheme(message, flag, closed_port):
    assert "must start with postgresql://" in message(flag, f"mysql://me:hunter2@127.0.0.1:{closed_port}/db")


def test_85_a_password_in_a_url_is_not_shown(message, closed_port):
    assert "set PGPASSWORD" in message("--served", f"postgresql://me:hunter2@127.0.0.1:{closed_port}/db")
    assert "Cannot read" in message("--archive", f"http://me:hunter2@127.0.0.1:{closed_port}/archive")


@pytest.mark.parametrize(
    ("flag", "scheme"), [("--lake", "postgresql"), ("--served", "postgresql"), ("--lake", "clickhouse")]
)
def test_a_closed_port(message, flag, scheme, closed_port):
    line = message(flag, f"{scheme}://me@127.0.0.1:{closed_port}/db")

    assert f"at me@127.0.0.1:{closed_port}/db: " in line
    assert "Connection refused" in line


@POSTGRES
@pytest.mark.parametrize("flag", ["--lake", "--served"])
def test_a_wrong_postgres_password(message, flag, postgres, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    line = message(flag, postgres.url("lake", "verifier"))

    assert "password authentication failed" in line
    assert "Set PGPASSWORD" in line


@POSTGRES
@pytest.mark.parametrize("flag", ["--lake", "--served"])
def test_an_absent_postgres_database(message, flag, postgres):
    assert 'database "nowhere" does not exist' in message(flag, postgres.url("nowhere", "verifier"))


@CLICKHOUSE
def test_a_wrong_clickhouse_password(message, clickhouse, monkeypatch):
    monkeypatch.setenv("CLICKHOUSE_PASSWORD", "hunter2")
    line = message("--lake", clickhouse.url("default"))

    assert "Authentication failed" in line
    assert "Set CLICKHOUSE_PASSWORD" in line


@CLICKHOUSE
def test_an_absent_clickhouse_database_is_named_before_anything_is_created(message, clickhouse):
    assert "no database nowhere" in message("--lake", clickhouse.url("nowhere", work_schema="never"))
    assert ("never",) not in clickhouse.execute("select name from system.databases")


def test_a_folder_beside_a_clickhouse_url_is_read_here(closed_port, tmp_path):
    lake = f"clickhouse://me@127.0.0.1:{closed_port}/db?folder={FIXTURES / 'lake'}"

    status, sources, _ = verify_json(tmp_path, "--lake", lake, *DEMO[2:], "--source", "sdex")

    assert (status, sources["sdex"]["lake"], sources["sdex"]["evidence"]) == (
        0,
        str(FIXTURES / "lake"),
        "hashed",
    )
