"""Text stays text on every engine, and passwords stay out of everything that a run writes."""

from engines.sites import AWKWARD, LAST, ON_EVERY_ENGINE, SHARING_SITES, snapshot
from servers.clickhouse import PASSWORD as CLICKHOUSE_PASSWORD
from servers.postgres import PASSWORD as POSTGRES_PASSWORD

pytestmark = SHARING_SITES


@ON_EVERY_ENGINE
def test_quotes_braces_and_jinja_come_through_unchanged(site):
    verdict = site.first_verdict
    (finding,) = verdict.findings

    assert (finding["column_name"], finding["expected"], finding["served"]) == (
        "memo",
        AWKWARD,
        AWKWARD[::-1],
    )
    assert finding["accepted_reason"] == AWKWARD
    assert snapshot(verdict, "rozo")["layout"] == AWKWARD
    assert snapshot(verdict, AWKWARD)["served_row_count"] == 1
    assert (snapshot(verdict, "sdex")["status"], snapshot(verdict, "sdex")["tip_ledger"]) == (
        "complete",
        LAST,
    )
    assert AWKWARD in verdict.text


@ON_EVERY_ENGINE
def test_a_table_with_an_awkward_name_is_compared(site, postgres):
    name = AWKWARD[:58]
    quoted = '"' + name.replace('"', '""') + '"'
    postgres.execute(
        f"create table {site.schema}.{quoted} as select * from {site.schema}.trades where ledger < {LAST}",
        database=site.served_database,
    )
    fills = {"table": name, "source": "sdex", "filter": "source = 'sdex'", "columns": {"tx_hash": "tx_hash"}}

    verdict = site.verify(sources=["sdex"], layout={"tables": {"fills": fills}}, accepted_findings=None)

    assert [(row["kind"], row["target"], row["first_ledger"]) for row in verdict.findings] == [
        ("missing_row", name, LAST)
    ]


@ON_EVERY_ENGINE
def test_no_password_is_written_or_printed(site):
    files = [path for path in (site.folder / "work").rglob("*") if path.is_file()]
    texts = [repr(site.first_verdict).encode(), *(path.read_bytes() for path in files)]

    assert {"profiles.yml", "dbt.log", "int_completeness__served_digests.sql"} <= {
        path.name for path in files
    }
    for password in (POSTGRES_PASSWORD, CLICKHOUSE_PASSWORD):
        assert [text[:80] for text in texts if password.encode() in text] == []
