"""What release 0.1.0 stored opens whole, and what a later release stores is refused."""

import json

import pytest

from fixtures.chain import PUBNET
from fixtures.values import XLM, asset
from operating.first_release import OLD_FINDINGS, unpack
from operating.indexer import FIRST, HEALTHY_TIP, SOURCES, by_source, query, rewrite_export, settings
from operating.serving import client_of, headline_of, metrics_of, open_findings
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import verify
from usage.running import cli

pytestmark = pytest.mark.xdist_group("operating")

FEES = {
    "extends": "stellarindex",
    "sources": {"contract_events": {"contracts": [asset(XLM).contract_id(PUBNET)]}},
    "tables": {
        "fees": {
            "source": "contract_events",
            "write_filter": "topics[1] = 'fee'",
            "columns": {"tx_hash": "tx_hash"},
        }
    },
}


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path)


def test_an_old_work_folder_is_served_reported_and_recorded(old):
    client = client_of(old / "work")
    answer = client.get("/v1/coverage").json()
    sdex = answer["data"]["sources"][2]
    assert (sdex["watermark_ledger"], sdex["expected_row_count"], sdex["served_row_count"]) == (
        FIRST + 11,
        30,
        29,
    )
    assert (sdex["open_finding_count"], sdex["served_left_out_count"]) == (2, None)
    assert answer["data"]["failing_sources"] == ["rozo", "sdex"]
    assert set(answer["stale_reasons"]) <= {"verdict_old"}
    assert open_findings(client) == [(2, *finding) for finding in OLD_FINDINGS]
    metrics = metrics_of(client)
    assert [metrics["failing", source] for source in SOURCES] == [0, 1, 1, 0]
    assert ("served_rows_left_out", "sdex") not in metrics

    assert cli("report", "--out", old / "report.html", "--workdir", old / "work").exit_code == 0
    page = (old / "report.html").read_text()
    for text in ("2 of 4 sources are incomplete", "another memo", "repair --out", "4 contracts", "2 runs"):
        assert text in page
    assert "Release 0.1.0 made this verdict" in page and "SQL is not stored" in page

    records = {}
    for flags in ((), ("--run", 2), ("--run", 1)):
        assert cli("record", *flags, "--out", old / "new.json", "--workdir", old / "work").exit_code == 0
        records[flags] = json.loads((old / "new.json").read_text())
    assert records[()] == records["--run", 2] == json.loads((old / "run.json").read_text())
    assert records["--run", 1]["verdicts"]["sdex"]["status"] == "complete"


def test_a_new_run_continues_the_history_and_carries_its_open_findings(old):
    before = query(old / "work", "from completeness.snapshot_history order by run_number, source")
    given = settings(
        lake=str(old / "lake"), served=str(old / "served"), sources=["sdex"], to_ledger=FIRST + 13
    )
    sdex = by_source(verify(given, old / "work"))["sdex"]
    assert (sdex["run_number"], sdex["previous_watermark_ledger"], sdex["complete"]) == (3, FIRST + 11, True)

    after = query(
        old / "work", "from completeness.snapshot_history where run_number < 3 order by run_number, source"
    )
    assert [row[: len(before[0])] for row in after] == before
    client = client_of(old / "work")
    assert open_findings(client) == [(2, *OLD_FINDINGS[0]), (2, *OLD_FINDINGS[2])]
    assert headline_of(client) == ("bad", "2 earlier findings are still open")
    assert "3 runs" in client.get("/").text
    cli("record", "--run", 2, "--out", old / "new.json", "--workdir", old / "work")
    assert json.loads((old / "new.json").read_text()) == json.loads((old / "run.json").read_text())


def test_an_old_record_is_compared_by_its_verdicts_and_findings(old):
    def rerun(served):
        result = cli(
            "rerun", old / "run.json", "--lake", old / "lake", "--served", old / served, "--workdir", old
        )
        assert "The fingerprints of the data cannot be recomputed" in result.stdout
        return result.exit_code, result.stdout.splitlines()

    status, lines = rerun("damaged")
    assert (status, lines[-1]) == (
        0,
        f"Reproduced: the same 4 verdict(s) and 3 finding(s), to ledger {HEALTHY_TIP}.",
    )
    status, lines = rerun("served")
    assert (status, lines[-1]) == (1, "Not reproduced.")
    assert f"findings, sdex: changed in ledgers {FIRST}..{FIRST + 999}" in lines
    assert [line.split(":")[0] for line in lines if line.startswith("verdict")] == [
        "verdict, rozo",
        "verdict, sdex",
    ]


def test_an_old_lake_proves_all_but_what_needs_fee_events(old):
    """Each of its transactions paid a fee, so this empty table must not pass."""
    (old / "served" / "fees.csv").write_text("ledger,tx_hash\n")
    places = {"lake": str(old / "lake"), "served": str(old / "served")}
    verdict = verify(settings(**places, layout=FEES, sources=[*SOURCES, "contract_events"]), old / "new")
    rows = by_source(verdict)
    assert [source for source, row in rows.items() if row["complete"]] == SOURCES
    assert (rows["contract_events"]["status"], verdict.passes) == ("unverified", False)
    assert "without its fee events" in rows["contract_events"]["detail"]
    assert headline_of(client_of(old / "new")) == ("unsure", "contract_events could not be verified")


def newer_json(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 3}))


@pytest.mark.parametrize(
    "make_newer",
    [
        pytest.param(lambda work: newer_json(work / "store.json"), id="store.json"),
        pytest.param(lambda work: rewrite_export(work, version=3), id="copy"),
        pytest.param(lambda work: rewrite_export(work, format_version=3), id="history"),
    ],
)
def test_newer_results_are_not_read(old, make_newer):
    make_newer(old / "work")
    for command in ("report", "record"):
        result = cli(command, "--out", old / "out", "--workdir", old / "work")
        assert (result.exit_code, "newer release" in result.stderr, (old / "out").exists()) == (
            2,
            True,
            False,
        )
    answer = client_of(old / "work").get("/v1/coverage")
    assert (answer.status_code, "newer release" in answer.json()["detail"]) == (503, True)


def test_a_newer_history_is_not_added_to_and_a_newer_lake_is_not_read(old):
    given = settings(lake=str(old / "lake"), served=str(old / "damaged"), sources=["sdex"])
    query(old / "work", "update completeness.snapshot_history set format_version = 3")
    history = [f"from completeness.{table} order by all" for table in ("finding_history", "run_records")]
    before = [query(old / "work", table) for table in history]
    with pytest.raises(UserError, match="history format 3, from a newer release"):
        verify(given, old / "work")
    assert [query(old / "work", table) for table in history] == before

    newer_json(old / "lake" / "lake.json")
    with pytest.raises(UserError, match="has format version 3"):
        verify(given, old / "new")
