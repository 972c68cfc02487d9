"""What runs leave behind: also stopped, failed and simultaneous ones."""

import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from faults.kinds import DUCKDB
from fixtures.deployment import deploy
from operating.indexer import (
    CHANGED,
    DROPPED,
    FIRST,
    HEALTHY_TIP,
    LOST,
    MARKED,
    REPEATED,
    SOURCES,
    by_source,
    healthy_chain,
    query,
    settings,
)
from operating.serving import client_of, serving, started
from stellar_completeness.errors import UserError
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.runner import verify
from usage.running import cli

pytestmark = pytest.mark.xdist_group("operating")

KILLED_IN_THIRD_BATCH = """
import json, pathlib, signal, sys
from stellar_completeness.runs.runner import verify
from stellar_completeness.staging import batches

def stage(*arguments, whole=batches.stage):
    for number, batch in enumerate(whole(*arguments), 1):
        if number == 3:
            signal.raise_signal(signal.SIGKILL)
        yield batch

batches.stage = stage
verify(json.loads(sys.argv[1]), pathlib.Path(sys.argv[2]))
"""


def test_every_run_is_kept_and_a_watermark_that_moves_back_is_called_out(indexer):
    history = "select run_number, watermark_ledger from completeness.snapshot_history where source = 'sdex'"
    assert sorted(query(indexer.work, history)) == [(1, HEALTHY_TIP), (2, DROPPED[0] - 1)]
    moved = {row["source"] for row in indexer.damaged.sources if row["has_moved_back"]}
    assert moved == {"sdex", "rozo"}
    assert by_source(indexer.damaged)["soroswap"]["watermark_ledger"] == HEALTHY_TIP
    assert f"sdex: its watermark MOVED BACK from {HEALTHY_TIP} to {DROPPED[0] - 1}." in indexer.damaged.text
    assert not any(row["has_moved_back"] for row in indexer.healthy.sources)


def test_a_lower_tip_that_was_asked_for_is_no_move_back(indexer, tmp_path):
    work = shutil.copytree(indexer.healthy_work, tmp_path / "work")
    sdex = by_source(verify(settings(**indexer.places, sources=["sdex"], to_ledger=FIRST + 5), work))["sdex"]
    assert (sdex["previous_watermark_ledger"], sdex["watermark_ledger"]) == (HEALTHY_TIP, FIRST + 5)
    assert not sdex["has_moved_back"]


def test_the_repair_plan_is_the_fewest_ranges(indexer):
    plan = "select action, source, target, first_ledger, last_ledger from completeness.completeness_repairs"
    memo = indexer.deployment.rows("rozo")[0].origin.ledger
    assert sorted(query(indexer.work, plan), key=lambda row: row[3]) == [
        ("reproject", "rozo", "rozo_events", memo, memo),
        ("reproject", "sdex", "trades", DROPPED[0], CHANGED),
        ("reproject", "sdex", "trades", DROPPED[3], DROPPED[3]),
        ("reproject", "sdex", "trades", REPEATED, REPEATED),
        ("update_decoder", "soroswap", None, MARKED, MARKED),
        ("reingest", None, None, *LOST),
    ]


def test_a_run_that_fails_after_its_findings_leaves_the_last_verdict(indexer, tmp_path):
    work = indexer.copy_of_work(tmp_path)
    # A rule that refuses one of the run's snapshots stands in for a disk that fills during their insert.
    query(work, "create unique index refuses on completeness.snapshot_history (source, tip_ledger)")
    with pytest.raises(UserError, match=r"(?i)constraint"):
        verify(settings(**indexer.places), work)

    run_id = indexer.damaged.sources[0]["run_id"]
    assert query(work, "select count(distinct run_id) from completeness.finding_history") == [(2,)]
    for view in ("completeness_snapshots", "completeness_findings", "completeness_repairs"):
        assert query(work, f"select distinct run_id from completeness.{view}") == [(run_id,)]
    assert client_of(work).get("/v1/coverage").json()["data"]["run_id"] == run_id
    # Its compiled files are gone, and its SQL is not.
    stored = f"select name from completeness.int_completeness__compiled_sql where run_id = '{run_id}'"
    assert ("expected/sdex in sdex_trades",) in query(work, stored)
    assert "from sdex_trade_rows" in client_of(work).get("/").text
    refused = cli("explain", CHANGED, "--workdir", work)
    assert (refused.exit_code, "did not finish" in refused.stderr) == (2, True)


def test_a_killed_first_run_resumes(tmp_path):
    given = settings(**DUCKDB.install(deploy(healthy_chain()), tmp_path, None), range_size=10, batch_rows=1)
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_IN_THIRD_BATCH, json.dumps(given), tmp_path / "work"]
    )
    assert killed.returncode == -signal.SIGKILL
    assert client_of(tmp_path / "work").get("/v1/coverage").json()["stale_reasons"] == ["no_verdict"]

    resumed = verify(given | {"batch_rows": None}, tmp_path / "work")
    assert Results(Location(tmp_path / "work")).reuse["spans"]["reused"] == 2
    assert [row["source"] for row in resumed.sources if row["complete"]] == SOURCES
    assert by_source(resumed)["sdex"]["expected_row_count"] == 30


def test_runs_take_turns_and_the_api_answers_throughout(indexer, tmp_path):
    work = indexer.copy_of_work(tmp_path)
    flags = [f"--{name}={place}" for name, place in indexer.places.items()]
    flags += ["--from", FIRST, "--source", "sdex", "--workdir", work, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    seen, answers_while_locked = [], 0

    with serving(work) as client, ThreadPoolExecutor(1) as pool, started("verify", *flags, **pipes) as other:
        with FileLock(work / "run.lock"):
            assert "Waiting for another run" in other.stderr.readline()
        ours = pool.submit(verify, settings(**indexer.places), work)
        while not ours.done() or other.poll() is None:
            is_building = (work / "verdicts.duckdb.wal").exists()
            data = client.get("/v1/coverage").raise_for_status().json()["data"]
            seen.append((data["run_id"], len(data["sources"])))
            answers_while_locked += is_building and (work / "verdicts.duckdb.wal").exists()
            time.sleep(0.3)
        theirs = json.loads(other.stdout.read())["sources"]
        latest = client.get("/v1/coverage").json()["data"]["run_id"]

    numbers = {rows[0]["run_number"]: rows[0]["run_id"] for rows in (theirs, ours.result().sources)}
    assert sorted(numbers) == [3, 4] and latest == numbers[4]
    assert answers_while_locked > 0
    whole = {(rows[0]["run_id"], 4) for rows in (indexer.damaged.sources, ours.result().sources)}
    assert set(seen) <= whole | {(theirs[0]["run_id"], 1)}
    assert len(ours.result().findings) == len(indexer.damaged.findings)
