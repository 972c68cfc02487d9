"""One run at a time in a work schema."""

import time

from dbt.task.run import ModelRunner

from engines.sites import ON_BOTH_SERVERS, ON_POSTGRES, SHARING_SITES

pytestmark = SHARING_SITES


def write_lease(site, on_lake, run_id, seconds_ago=0, is_release=False):
    written_at = int((time.time() - seconds_ago) * 1e6)
    on_lake(
        f"insert into {site.work_schema}.completeness_lease select '{run_id}', {written_at}, {is_release}"
    )


@ON_BOTH_SERVERS
def test_a_live_run_keeps_others_out_until_it_lets_go_or_falls_silent(site, on_lake):
    write_lease(site, on_lake, "killed", seconds_ago=61)
    write_lease(site, on_lake, "live")
    try:
        assert site.refusal().startswith(f"Another run is using the schema {site.work_schema}.")
    finally:
        write_lease(site, on_lake, "live", is_release=True)

    assert site.verify().sources


@ON_POSTGRES
def test_a_silent_run_keeps_its_lease_while_its_statement_runs(site, postgres):
    with postgres.connect("lake") as other, other.transaction():
        other.execute(
            f"select pg_advisory_xact_lock_shared(hashtext('{site.work_schema}'), hashtext('slow'))"
        )

        assert site.refusal().startswith("Another run is using the schema")


@ON_POSTGRES
def test_a_run_that_was_paused_and_overtaken_stops(site, on_lake, monkeypatch):
    execute = ModelRunner.execute

    def overtaken(runner, model, manifest):
        if model.name == "int_completeness__scopes":
            manifest.flat_graph["stellar_completeness"]["lease_renewed_at"] -= 3600
            write_lease(site, on_lake, "overtaker")
            write_lease(site, on_lake, "overtaker", is_release=True)
        return execute(runner, model, manifest)

    monkeypatch.setattr(ModelRunner, "execute", overtaken)

    assert site.refusal().startswith(f"Another run took over the schema {site.work_schema}")
