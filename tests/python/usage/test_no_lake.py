"""`verify` straight from ledger files, a bucket or an RPC server."""

import gzip
import json
import re
import subprocess
import time
from threading import Event

import duckdb
import pytest
import yaml
from werkzeug import Response

from fixtures.chain import PUBNET, Chain
from fixtures.deployment import deploy
from fixtures.folders import write_served
from fixtures.operations import Atom, Trade
from operating.serving import PROGRAM, started
from servers.ledger_sources import S3, FakeRpc, Server, cut_short, data_lake, data_lake_of, rpc_error, serving
from usage.running import ROOT, cli, read_csv, verify_json, write_csv

FIRST, LAST = 63_092_987, 63_093_001
KEYS = PATH_KEY, QUERY_KEY = "pathS3cr3tKey", "queryS3cr3tKey"


@pytest.fixture(scope="module")
def metas(realdata):
    run = realdata / "ledger-meta/pubnet/run"
    return {n: gzip.decompress((run / f"ledger-{n}.xdr.gz").read_bytes()) for n in range(FIRST, LAST + 1)}


@pytest.fixture
def real_run(realdata):
    return ["--served", realdata / "expected/sdex-run", "--source", "sdex", "--from", FIRST]


@pytest.fixture
def s3(monkeypatch):
    with S3().running() as server:
        for name in (
            "AWS_ENDPOINT",
            "AWS_ENDPOINT_URL",
            "AWS_ENDPOINT_URL_S3",
            "AWS_METADATA_ENDPOINT",
            "HTTPS_PROXY",
        ):
            monkeypatch.setenv(name, server.url)
        yield server


@pytest.fixture
def rpc(metas):
    with Server(FakeRpc(PUBNET, dict(metas))).running() as server:
        server.lake = f"rpc+{server.url}/{PATH_KEY}?token={QUERY_KEY}"
        yield server


def ledgers_asked(request):
    if request.method == "POST":
        asked = request.get_json().get("params")
        return [asked["startLedger"] + n for n in range(asked["pagination"]["limit"])] if asked else []
    return [int(n) for n in re.findall(r"--(\d+)\.xdr\.zst$", request.path)]


def fetched(server):
    """The ledgers that were asked for since the last call, once for each time."""
    ledgers = sorted(n for request in server.requests for n in ledgers_asked(request))
    server.reset()
    return ledgers


def assert_proved(status, sources, findings):
    sdex = sources["sdex"]
    assert (status, findings, sdex["status"], sdex["evidence"]) == (0, [], "complete", "hashed")
    assert (sdex["genesis_ledger"], sdex["watermark_ledger"], sdex["served_row_count"]) == (FIRST, LAST, 1153)


def assert_no_key(folder, *texts):
    """DuckDB and Parquet compress what they hold, so they are also read as tables."""
    texts = [*texts, *(path.read_bytes().decode("latin-1") for path in folder.rglob("*") if path.is_file())]
    with duckdb.connect(folder / "verdicts.duckdb", read_only=True) as database:
        tables = database.sql("select schema_name || '.' || table_name from duckdb_tables()").fetchall()
        tables += [(f"'{path}'",) for path in folder.glob("*.parquet")] + [("duckdb_views()",)]
        texts += [str(database.sql(f"from {table}").fetchall()) for (table,) in tables]
    assert not [key for key in KEYS for text in texts if key in text]


def test_from_ledger_files(realdata, real_run, tmp_path):
    lake = realdata / "ledger-meta/pubnet/run"
    assert_proved(*verify_json(tmp_path, "--lake", lake, *real_run, "--to", LAST))
    assert not [*tmp_path.rglob("*.xdr*"), *tmp_path.rglob("lake.json")]


def test_from_a_bucket_that_fails_and_after_a_kill(s3, metas, real_run, tmp_path):
    s3.create("real", data_lake_of(metas, PUBNET), "ledgers/")
    run = ["--lake", "s3://real/ledgers", *real_run, "--to", LAST]
    is_asked, is_killed = Event(), Event()

    def hang(request):
        if FIRST + 7 in ledgers_asked(request):
            is_asked.set()
            is_killed.wait(60)

    s3.fault = hang
    with started("verify", *run, "--workdir", tmp_path):
        assert is_asked.wait(120)
    is_killed.set()

    s3.fail(99, Response(status=500), lambda request: FIRST + 7 in ledgers_asked(request))
    failed = cli("verify", *run, "--retries", 1, "--workdir", tmp_path)
    assert (failed.exit_code, failed.stdout, f"Ledger {FIRST + 7}" in failed.stderr) == (2, "", True)

    failures = [Response(status=503), cut_short, Response(status=500), Response(status=429)]
    s3.fault = lambda request: failures.pop() if failures and ledgers_asked(request) else None
    assert_proved(*verify_json(tmp_path, *run))
    assert not failures


def test_a_killed_run_under_plain_dbt_shows_its_progress_and_resumes(rpc, realdata, tmp_path):
    profile = yaml.safe_load((ROOT / "profiles.yml").read_text())
    profile["stellar_completeness"]["outputs"]["local"]["path"] = str(tmp_path / "verdicts.duckdb")
    (tmp_path / "profiles.yml").write_text(yaml.safe_dump(profile))
    variables = {"lake": rpc.lake, "served": str(realdata / "expected/sdex-run"), "sources": ["sdex"]}
    variables |= {"from_ledger": FIRST, "to_ledger": LAST}
    command = [
        PROGRAM.with_name("dbt"),
        "run",
        "--target",
        "local",
        "--project-dir",
        ROOT,
        "--profiles-dir",
        tmp_path,
    ]
    command += ["--target-path", tmp_path / "target", "--log-path", tmp_path / "logs", "--vars"]
    # Progress is first shown after five seconds.
    rpc.fault = lambda request: time.sleep(5.1) if ledgers_asked(request) else None
    with subprocess.Popen(
        [*command, json.dumps(variables | {"batch_rows": 1})], stdout=subprocess.PIPE, text=True
    ) as process:
        line = next(line for line in process.stdout if "Reading ledgers" in line)
        process.kill()
    done = int(re.search(r"at (\d+), \d+% done, about \d+:\d\d:\d\d left", line)[1])
    assert fetched(rpc) == list(range(FIRST, LAST + 1))

    failures = [Response(status=503), cut_short, rpc_error(-32603, "busy")]
    rpc.fault = lambda request: failures.pop() if failures and ledgers_asked(request) else None
    resumed = subprocess.run([*command, json.dumps(variables)], capture_output=True, text=True)
    assert re.search(rf"sdex +complete +{FIRST} +{LAST} +100.00% +1,?153 +hashed", resumed.stdout), (
        resumed.stdout
    )
    assert done < min(fetched(rpc)) and not failures
    assert not [key for key in KEYS for path in tmp_path.glob("target/*/**/*.sql") if key in path.read_text()]
    assert not [key for key in KEYS if key in resumed.stdout + resumed.stderr]


def test_later_runs_fetch_only_what_is_new_or_differs_and_no_key_is_kept(rpc, realdata, tmp_path):
    trades, work, outputs = read_csv(realdata / "expected/sdex-run/trades.csv"), tmp_path / "work", []

    def command(*arguments):
        outputs.append((result := cli(*arguments, "--workdir", work)).output)
        return result

    def verify(last, *more, lost=()):
        firsts = [next(row for row in trades if int(row["ledger"]) == n) for n in lost]
        served = write_csv(tmp_path / "served/trades.csv", [row for row in trades if row not in firsts])
        run = ["--lake", rpc.lake, "--served", served, "--source", "sdex", "--from", FIRST, "--to", last]
        return command("verify", *run, "--json", *more)

    assert verify(LAST - 3).exit_code == 0
    assert fetched(rpc) == list(range(FIRST, LAST - 2))
    printed = json.loads((result := verify(LAST)).stdout)
    assert_proved(result.exit_code, {row["source"]: row for row in printed["sources"]}, printed["findings"])
    assert fetched(rpc) == [LAST - 2, LAST - 1, LAST]

    rpc.fail(
        99,
        rpc_error(-32603, f"no such key {PATH_KEY} in {rpc.lake}"),
        lambda it: FIRST + 5 in ledgers_asked(it),
    )
    failed = verify(LAST, "--retries", 0, lost=[FIRST + 5])
    assert (failed.exit_code, failed.stdout, "getLedgers failed" in failed.stderr) == (2, "", True)
    assert_no_key(work, *outputs)
    rpc.reset()

    del rpc.application.metas[FIRST], rpc.application.metas[FIRST + 1]
    findings = json.loads(verify(LAST, lost=[FIRST + 1, FIRST + 5]).stdout)["findings"]
    assert [(row["kind"], row["first_ledger"], bool(row["tx_hash"])) for row in findings] == [
        ("missing_row", FIRST + 1, False),
        ("missing_row", FIRST + 5, True),
    ]
    # The newest ledger ties what was kept to the source, and a request for it tells which is the oldest.
    assert fetched(rpc) == [FIRST + 5, LAST, LAST]

    repaired = command("repair", "--out", work / "out", "--lake", rpc.lake)
    assert f"Skipped for not_read_again: ledger(s) {FIRST + 1} of sdex" in repaired.stdout
    assert {row["ledger"] for row in read_csv(work / "out/trades.csv")} == {str(FIRST + 5)}
    assert command("report", "--out", work / "report.html").exit_code == 0
    assert command("record", "--out", work / "run.json").exit_code == 0
    assert_no_key(work, *outputs)
    with started("explain", FIRST + 5, "--workdir", work, stderr=subprocess.PIPE) as process:
        assert "Give --lake again" in process.stderr.read()


def test_a_bucket_that_now_holds_another_chain_is_read_again(tmp_path):
    one, other = Chain(FIRST), Chain(FIRST, name="other")
    for amount in range(1, 7):
        one.close(Trade([Atom(amount, 1)]))
        other.close(Trade([Atom(amount, 2 if amount == 2 else 1)]))
    objects, served = data_lake(one), write_served(deploy(one), tmp_path / "served")
    (served / "ledger_ingest_log.csv").unlink()
    with Server(serving(objects, f"/{PATH_KEY}/")).running() as web:
        run = ["--lake", f"{web.url}/{PATH_KEY}?key={QUERY_KEY}", "--served", served, "--source", "sdex"]
        run += ["--from", FIRST, "--to", one.last]
        assert verify_json(tmp_path / "work", *run)[0] == 0
        objects.update(data_lake(other))
        status, _, findings = verify_json(tmp_path / "work", *run)
    assert (status, [(row["kind"], row["first_ledger"]) for row in findings]) == (
        1,
        [("changed_row", FIRST + 1)],
    )
    assert_no_key(tmp_path / "work")
