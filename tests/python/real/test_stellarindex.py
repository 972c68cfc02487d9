from collections import defaultdict

import pytest

from real.tables import FIRST, LAST, RUN, copy_to_postgres, edited, link_files, statuses, stellarindex_types
from stellar_completeness.runs.runner import verify
from usage.running import cli

pytestmark = pytest.mark.xdist_group("real_stellarindex")

# The revision that wrote these rows had none of these tables.
ABSENT = {
    "defindex": "defindex_admin_events",
    "sushiswap_v3": "sushiswap_v3_position_events",
    "upshift": "upshift_vault_events",
}
# What it did otherwise than the chain or the layout: source, kind and column.
KNOWN_DIFFERENCES = {
    ("aquarius", "changed_row", "amount"): {64_700_024, 64_700_025},
    ("aquarius", "changed_row", "shares"): {64_700_024, 64_700_025},
    ("redstone", "undecodable", None): {64_700_066},
    ("redstone", "changed_row", "quote"): {64_700_069},
    ("reflector-dex", "changed_row", "quote"): {64_700_094, 64_700_097},
    ("reflector-fx", "missing_row", None): {64_700_093, 64_700_096, 64_700_099},
}


@pytest.fixture(scope="module")
def indexer(realdata):
    return realdata / "indexers/stellarindex"


@pytest.fixture(scope="module")
def our_lake(realdata, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real_lake")
    assert cli("load", realdata / RUN, "--lake", folder).exit_code == 0
    return folder


def assert_complete_where_the_tables_are(verdict):
    found = statuses(verdict)
    assert verdict.findings == []
    assert {name for name in found if found[name] != "complete"} == set(ABSENT)
    assert len(found) == 22
    for row in verdict.sources:
        assert row["tip_ledger"] == LAST
        assert row["source"] not in ABSENT or ABSENT[row["source"]] in row["detail"]
    assert verdict.exit_status == 1


@pytest.mark.parametrize("lake", ["ours", "its own"])
def test_its_csv_is_complete(indexer, our_lake, tmp_path, lake):
    place = our_lake if lake == "ours" else indexer / "lake"
    settings = {"lake": place, "served": indexer / "served", "from_ledger": FIRST}

    assert_complete_where_the_tables_are(verify(settings, tmp_path))


@pytest.mark.postgres
def test_its_postgres_tables_are_complete(realdata, indexer, our_lake, postgres, tmp_path):
    """There, a hash in `sep41_transfers` is the 64 characters of its hex, in a bytea."""
    served = copy_to_postgres(postgres, "real_stellarindex", indexer / "served", stellarindex_types(realdata))

    for lake in (our_lake, indexer / "lake"):
        assert_complete_where_the_tables_are(
            verify({"lake": lake, "served": served, "from_ledger": FIRST}, tmp_path)
        )


def test_one_deleted_transfer_is_one_finding_that_names_its_key(indexer, our_lake, tmp_path):
    served = link_files(indexer / "served", tmp_path / "served")
    with edited(served, "sep41_transfers") as rows:
        lost = next(row for row in rows if row["event_index"] == "2" and FIRST <= int(row["ledger"]) <= LAST)
        rows.remove(lost)

    scope = {"from_ledger": FIRST, "sources": ["sep41_transfers", "sep41_supply"]}
    (finding,) = verify({"lake": our_lake, "served": served, **scope}, tmp_path / "work").findings

    tx_hash = bytes.fromhex(lost["tx_hash"][2:]).decode()
    assert (finding["kind"], finding["first_ledger"]) == ("missing_row", int(lost["ledger"]))
    assert finding["row_key"] == f"tx_hash={tx_hash}, op_index={lost['op_index']}, event_index=2"


def test_its_rows_for_captured_events_differ_only_where_it_is_known_to(indexer, tmp_path):
    captured = indexer / "captured"
    layout = {"extends": "stellarindex", "tables": {"defindex_admin_events": None}}
    settings = {"lake": captured / "ledgers.b64.gz", "served": captured / "served", "layout": layout}

    verdict = verify(settings | {"from_ledger": 64_700_000, "to_ledger": "lake"}, tmp_path)

    found = defaultdict(set)
    for finding in verdict.findings:
        found[finding["source"], finding["kind"], finding["column_name"]].add(finding["first_ledger"])
    assert found == KNOWN_DIFFERENCES
    failing = {name for name, status in statuses(verdict).items() if status != "complete"}
    assert failing == {source for source, _, _ in KNOWN_DIFFERENCES} | {"sushiswap_v3", "upshift"}
