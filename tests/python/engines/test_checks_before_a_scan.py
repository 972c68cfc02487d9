"""A server that could give a wrong verdict gives none, and the message says how to mend it."""

from contextlib import contextmanager
from functools import partial

import pytest

from engines.sites import ON_BOTH_SERVERS, ON_CLICKHOUSE, ON_EVERY_ENGINE, ON_POSTGRES, SHARING_SITES
from stellar_completeness.engines import clickhouse_store, clickhouse_udfs, postgres_udfs
from stellar_completeness.engines.hosting import Hosting

pytestmark = SHARING_SITES


@contextmanager
def meanwhile(execute, change, undo):
    execute(change)
    try:
        yield
    finally:
        execute(undo)


@ON_BOTH_SERVERS
def test_an_absent_lake_table_is_named(site, on_lake):
    rename = "alter table {0}.{1} rename to {2}"
    if site.settings["lake"].startswith("clickhouse"):
        rename = "rename table {0}.{1} to {0}.{2}"
    away, back = (
        rename.format(site.schema, "operations", "aside"),
        rename.format(site.schema, "aside", "operations"),
    )
    with meanwhile(on_lake, away, back):
        assert "has no table operations that this user may read" in site.refusal()


@ON_BOTH_SERVERS
def test_an_absent_lake_column_is_named(site, on_lake):
    rename = f"alter table {site.schema}.ledgers rename column"
    with meanwhile(on_lake, f"{rename} prev_hash to parent", f"{rename} parent to prev_hash"):
        assert "Lake table ledgers has no column prev_hash. It has: ledger_seq" in site.refusal()


@ON_CLICKHOUSE
def test_46_clickhouse_settings_that_could_hide_a_missing_row(site, monkeypatch):
    unsafe = {"join_use_nulls": 0, "read_overflow_mode": "break", "skip_unavailable_shards": 1}
    for name, value in unsafe.items():
        monkeypatch.setitem(clickhouse_store.SETTINGS, name, value)

    assert "join_use_nulls: 1, read_overflow_mode: throw, skip_unavailable_shards: 0." in site.refusal()


@ON_POSTGRES
def test_postgres_reading_backslashes_as_escapes(site, on_lake):
    role = "alter role verifier"
    with meanwhile(on_lake, f"{role} set standard_conforming_strings = off", f"{role} reset all"):
        assert "set standard_conforming_strings = on" in site.refusal()


@ON_EVERY_ENGINE
def test_50_row_level_security_on_a_served_table(site, postgres):
    execute, table = partial(postgres.execute, database=site.served_database), f"{site.schema}.trades"
    with meanwhile(
        execute,
        f"alter table {table} enable row level security; create policy few on {table} using (ledger > 9)",
        f"alter table {table} disable row level security; drop policy few on {table}",
    ):
        message = site.refusal()

    assert all(words in message.lower() for words in ("row-level security", "trades", "bypassrls"))


@ON_CLICKHOUSE
@pytest.mark.parametrize("tables", ["operations", "*"])
def test_50_a_clickhouse_row_policy(site, on_lake, tables):
    policy = f"row policy some_rows on {site.schema}.{tables}"
    with meanwhile(on_lake, f"create {policy} using ledger_seq > 9 to all", f"drop {policy}"):
        assert "The row policy some_rows may hide rows of" in site.refusal()


@ON_POSTGRES
def test_a_postgres_role_that_was_not_granted_the_udfs(site, on_lake):
    url = site.settings["lake"].replace("verifier@", "reader@").replace(site.work_schema, "ungranted")
    on_lake("create schema ungranted authorization reader")

    assert "install-udfs URL --grant reader" in site.refusal(lake=url, served=url)


@ON_POSTGRES
def test_postgres_udfs_of_another_version(site, postgres, monkeypatch):
    install = partial(postgres.install_udfs, Hosting(), "lake", ["verifier"])
    with monkeypatch.context() as patch:
        patch.setattr(postgres_udfs, "signature", lambda udf: "older")
        install()
    try:
        message = site.refusal()
    finally:
        install()

    assert message.startswith("The function stellar_plan_run was installed by another version")


@ON_CLICKHOUSE
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<name>stellar_plan_run<", "<name>absent<", "This ClickHouse has no stellar_ functions."),
        (
            ".sh plan_run ",
            ".sh plan_run older",
            "The function stellar_plan_run was installed by another version",
        ),
    ],
    ids=["absent", "of another version"],
)
def test_clickhouse_udfs(site, clickhouse, old, new, message):
    path = clickhouse.folder / "udfs" / clickhouse_udfs.FUNCTIONS_FILE

    def declare(text):
        path.write_text(text)
        clickhouse.reload_udfs()

    with meanwhile(declare, path.read_text().replace(old, new), path.read_text()):
        assert site.refusal().startswith(message)
