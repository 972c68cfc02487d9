"""Every command reads a verdict that lives in ClickHouse or Postgres, or whose served side does.

Each store starts with the history of release 0.1.0.
"""

import json

import pytest

from faults.kinds import CLICKHOUSE, DUCKDB_WITH_POSTGRES, POSTGRES
from operating.first_release import OLD_FINDINGS, put_history_in_clickhouse, put_history_in_postgres, unpack
from operating.indexer import CHANGED, DROPPED, FINDINGS, FIRST, MARKUP, TIP, damaged_deployment, settings
from operating.serving import client_of, headline_of, metrics_of, open_findings
from stellar_completeness.results.location import note_store
from stellar_completeness.runs.runner import verify
from usage.running import cli

KINDS = [DUCKDB_WITH_POSTGRES, CLICKHOUSE, POSTGRES]
PUT_HISTORY = {"clickhouse": put_history_in_clickhouse, "postgres": put_history_in_postgres}


@pytest.mark.parametrize("kind", [pytest.param(kind, id=kind.name, marks=kind.marks) for kind in KINDS])
def test_the_commands(kind, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp(f"operating_{kind.name}")
    places = kind.install(damaged_deployment(), folder, request.getfixturevalue)
    work, schema = unpack(folder / "old") / "work", f"{folder.name}_work"
    if kind.name in PUT_HISTORY:
        PUT_HISTORY[kind.name](work.parent, request.getfixturevalue(kind.name), schema)
        note_store(work, places["lake"])
    client = client_of(work)
    assert headline_of(client) == ("bad", "2 of 4 sources are incomplete")
    assert open_findings(client) == [(2, *finding) for finding in OLD_FINDINGS]

    run_id = verify(settings(**places, sources=["sdex", "soroswap"]), work).sources[0]["run_id"]
    own = [(3, *finding) for finding in FINDINGS if finding[0] in ("sdex", "soroswap")]
    assert open_findings(client) == [(2, *OLD_FINDINGS[0]), *own]
    assert open_findings(client, f"source=sdex&source=rozo&to_ledger={CHANGED}") == [
        (2, *OLD_FINDINGS[0]),
        *own[:4],
    ]
    assert client.get("/v1/findings?source=comet").status_code == 404

    answer = client.get("/v1/coverage").raise_for_status().json()
    assert (answer["stale_reasons"], answer["data"]["failing_sources"]) == ([], ["rozo", "sdex", "soroswap"])
    assert [answer["data"]["tip"][name] for name in ("ledger", "source", "settle_count")] == [
        TIP,
        "cursor",
        100,
    ]
    sdex = answer["data"]["sources"][0]
    assert (sdex["complete"] is False, sdex["watermark_ledger"]) == (True, DROPPED[0] - 1)
    assert (sdex["expected_row_count"], sdex["served_row_count"], sdex["served_left_out_count"]) == (
        30,
        27,
        0,
    )
    assert sdex["computed_at"].endswith("Z") and isinstance(sdex["coverage_pct"], float)
    metrics = metrics_of(client)
    assert (metrics["failing", "rozo"], metrics["open_findings", "sdex"]) == (1, 7)

    report = client.get("/").raise_for_status().text
    assert "<h1>Both sources are incomplete" in report and MARKUP not in report
    parts = ("earlier", "changed", "repairs", "feeds", "backlog", "selects", "sql-projection")
    assert [part for part in parts if f'id="{part}"' not in report] == []
    assert all(
        text in report for text in ("another memo", "6 ledgers", "3 runs", f"announced at ledger {FIRST}")
    )
    assert ("stellar-completeness load" in report) == (kind.lake_format == "parquet")

    feeds = cli("feeds", "--served", places["served"], "--workdir", work, "--json")
    assert {row["feed"]: row["is_fresh"] for row in json.loads(feeds.stdout)} == {
        "living": True,
        MARKUP: False,
    }
    checked = "feed_check_timestamp_seconds", "trades", "living"
    assert metrics_of(client)[checked] > metrics[checked]

    cli("record", "--out", folder / "run.json", "--workdir", work)
    flags = (f"--{name}={place}" for name, place in places.items())
    repeated = cli("rerun", folder / "run.json", *flags, "--workdir", folder / "rerun")
    assert repeated.stdout.startswith("Reproduced: the same data")
    assert client.get("/v1/coverage").json()["data"]["run_id"] == run_id

    if kind is CLICKHOUSE:
        # An analyst's session has none of our settings.
        for view, count in {"open_findings": 10, "findings": 9, "repairs": 5, "staleness": 1}.items():
            rows = request.getfixturevalue("clickhouse").execute(
                f"select * from {schema}.completeness_{view}"
            )
            assert len(rows) == count, view
