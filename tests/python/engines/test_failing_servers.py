"""Fault 44: a server or UDF process dies, or the disk fills, in the middle of a run."""

import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from engines.sites import ON_CLICKHOUSE, ON_POSTGRES, SHARING_SITES, on, places
from faults import kinds
from stellar_completeness.errors import UserError

pytestmark = SHARING_SITES
patiently = retry(stop=stop_after_delay(120), wait=wait_fixed(0.1), reraise=True)


@contextmanager
def when_the_run_reaches(postgres, database, table, mode, strike):
    """Holds the run up at a table, and calls `strike` with the id of the server process that waits."""
    holder = postgres.connect(database)

    @patiently
    def waiting_process():
        ((process,),) = holder.execute("select pid from pg_locks where not granted").fetchall()
        return process

    def wait_and_strike():
        with holder:
            strike(waiting_process())
            holder.close()

    holder.execute(f"begin; lock table {table} in {mode} mode")
    with ThreadPoolExecutor() as pool:
        struck = pool.submit(wait_and_strike)
        yield
        struck.result()


def failure(site):
    with pytest.raises(UserError) as failed:
        site.verify()
    return str(failed.value)


def assert_recovers(site, before):
    """The earlier verdict stands, and the next run needs no repair."""
    assert patiently(site.published)() == before
    verdict = site.verify()
    assert [places(verdict, source) for source in ("rozo", "sdex")] == [
        places(site.first_verdict, "rozo"),
        [],
    ]


def forget_leases(site, on_lake):
    """In place of the minute after which the lease of a dead run lapses."""
    patiently(on_lake)(f"truncate table {site.work_schema}.completeness_lease")


@ON_POSTGRES
def test_44_postgres_crashes_between_the_findings_and_the_snapshots(site, postgres, on_lake):
    before = site.published()
    history = f"{site.work_schema}.snapshot_history"
    with when_the_run_reaches(postgres, "lake", history, "share", lambda pid: os.kill(pid, signal.SIGKILL)):
        message = failure(site)

    forget_leases(site, on_lake)
    assert "connection" in message
    assert_recovers(site, before)


@ON_POSTGRES
def test_44_the_disk_of_postgres_fills(site, postgres):
    def fill_disk(pid):
        postgres.as_its_user("prlimit", f"--pid={pid}", "--fsize=0")

    table = f"{site.work_schema}.int_completeness__findings"
    with when_the_run_reaches(postgres, "lake", table, "share", fill_disk):
        message = site.refusal()

    assert "File too large" in message


@on(kinds.DUCKDB_WITH_POSTGRES)
def test_44_the_served_postgres_drops_the_connection(site, postgres):
    def disconnect(pid):
        postgres.execute(f"select pg_terminate_backend({pid}, 10000)")

    with when_the_run_reaches(postgres, "served", f"{site.schema}.trades", "access exclusive", disconnect):
        message = site.refusal()

    assert "terminating connection due to administrator command" in message


@on(kinds.DUCKDB_WITH_POSTGRES)
def test_44_the_disk_of_duckdb_fills(site):
    before, limits = site.published(), resource.getrlimit(resource.RLIMIT_FSIZE)
    (site.folder / "work/logs/dbt.log").write_text("")
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        message = failure(site)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert "File too large" in message
    assert_recovers(site, before)


@ON_CLICKHOUSE
def test_44_a_udf_process_of_clickhouse_dies(site, clickhouse, postgres):
    def kill_workers(_):
        for children in Path(f"/proc/{clickhouse.process.pid}/task").glob("*/children"):
            for pid in children.read_text().split():
                if b"query_served" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    os.kill(int(pid), signal.SIGKILL)

    before = site.published()
    with when_the_run_reaches(postgres, "served", f"{site.schema}.trades", "access exclusive", kill_workers):
        message = failure(site)

    assert "stellar_query_served" in message
    assert_recovers(site, before)


@ON_CLICKHOUSE
def test_44_the_disk_of_clickhouse_fills(site, on_lake):
    alter = f"alter table {site.work_schema}.snapshot_history"
    alter += " modify setting min_free_disk_bytes_to_perform_insert"
    on_lake(f"{alter} = {2**62}")
    try:
        assert "NOT_ENOUGH_SPACE" in site.refusal()
    finally:
        on_lake(f"{alter} = 0")


@ON_CLICKHOUSE
def test_44_clickhouse_dies(site, clickhouse, postgres, on_lake):
    before = site.published()
    table = f"{site.schema}.trades"
    with when_the_run_reaches(
        postgres, "served", table, "access exclusive", lambda _: clickhouse.process.kill()
    ):
        message = failure(site)
    clickhouse.stop()
    clickhouse.start()

    assert f"127.0.0.1:{clickhouse.port}" in message
    forget_leases(site, on_lake)
    assert site.published() == before
