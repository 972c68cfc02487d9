"""Small inputs that others built from public reports. They lie beside the real data, in `cases`."""

import pytest

from usage.running import verify_json


@pytest.fixture
def verify(realdata, tmp_path):
    if not (realdata.parent / "cases").is_dir():
        pytest.skip("no folder `cases` beside the real data")

    def verify(name, served="served", layout="layout.yml", first=64_000_000):
        folder = realdata.parent / "cases" / name
        (ledgers,) = folder.glob("ledgers.*")
        given = ("--served", folder / served, "--layout", folder / layout) if served else ("--to", "lake")
        return verify_json(tmp_path, "--lake", ledgers, "--from", first, *given)

    return verify


@pytest.mark.parametrize("name", ["fee-events", "system-and-topicless-events"])
def test_a_faithful_table_passes_and_a_lossy_one_fails(verify, name):
    assert verify(name, "faithful")[0] == 0
    status, _, findings = verify(name, "lossy")
    assert (status, {row["kind"] for row in findings}) == (1, {"missing_row"})


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("no-transaction-source", "layout.yml"),
        ("binary-contract-id", "layout.yml"),
        ("binary-contract-id", "gated.yml"),
        ("json-lines-export", "layout.yml"),
    ],
)
def test_a_right_table_passes(verify, name, layout):
    assert verify(name, layout=layout)[::2] == (0, [])


def test_diagnostic_rows_are_found_or_counted(verify):
    _, sources, findings = verify("hubble-diagnostic-rows")

    assert len(findings) + sources["contract_events"]["served_left_out_count"] == 2


def test_a_stream_with_record_marks_gives_both_ledgers(verify):
    sdex = verify("framed-meta-stream", served=None)[1]["sdex"]

    assert (sdex["lake_watermark_ledger"], sdex["evidence"]) == (64_000_001, "hashed")
