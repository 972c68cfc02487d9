"""Every command reads a verdict that lives in ClickHouse or Postgres, or whose served side does."""

import json

import pytest

from faults.kinds import CLICKHOUSE, DUCKDB_WITH_POSTGRES, POSTGRES
from operating.indexer import CHANGED, DROPPED, MARKUP, damaged_deployment, settings
from operating.serving import client_of, metrics_of
from stellar_completeness.runs.runner import verify
from usage.running import cli

KINDS = [DUCKDB_WITH_POSTGRES, CLICKHOUSE, POSTGRES]


@pytest.mark.parametrize("kind", [pytest.param(kind, id=kind.name, marks=kind.marks) for kind in KINDS])
def test_the_commands(kind, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp(f"operating_{kind.name}")
    places, work = kind.install(damaged_deployment(), folder, request.getfixturevalue), folder / "work"
    run_id = verify(settings(**places), work).sources[0]["run_id"]
    client = client_of(work)

    answer = client.get("/v1/coverage").raise_for_status().json()
    assert answer["stale_reasons"] == []
    sdex = answer["data"]["sources"][2]
    assert (sdex["complete"] is False, sdex["watermark_ledger"]) == (True, DROPPED[0] - 1)
    assert sdex["computed_at"].endswith("Z") and isinstance(sdex["coverage_pct"], float)
    page = client.get(f"/v1/findings?source=sdex&to_ledger={CHANGED}&limit=3").json()
    rest = client.get(
        f"/v1/findings?source=sdex&to_ledger={CHANGED}&cursor={page['pagination']['next']}"
    ).json()
    assert [row["first_ledger"] for row in page["data"] + rest["data"]] == [*DROPPED[:3], CHANGED]

    report = client.get("/").raise_for_status().text
    assert "4 of 4 sources are incomplete" in report and MARKUP not in report
    assert all(f'id="{part}"' in report for part in ("repairs", "feeds", "backlog", "sql-projection"))
    assert "quote_amount: 1000 on chain, 1001 served" in cli("explain", CHANGED, "--workdir", work).stdout

    checked_at = metrics_of(client)["feed_check_timestamp_seconds", "trades", "living"]
    feeds = cli("feeds", "--served", places["served"], "--workdir", work, "--json")
    assert {row["feed"]: row["is_fresh"] for row in json.loads(feeds.stdout)} == {
        "living": True,
        MARKUP: False,
    }
    assert metrics_of(client)["feed_check_timestamp_seconds", "trades", "living"] > checked_at

    cli("record", "--out", folder / "run.json", "--workdir", work)
    flags = (f"--{name}={place}" for name, place in places.items())
    assert "Reproduced" in cli("rerun", folder / "run.json", *flags, "--workdir", folder / "rerun").stdout
    assert client.get("/v1/coverage").json()["data"]["run_id"] == run_id
