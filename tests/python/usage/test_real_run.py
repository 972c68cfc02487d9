"""The main job, on fifteen consecutive pubnet ledgers."""

import pytest

from usage.running import cli, read_csv, verify_json, write_csv

pytestmark = pytest.mark.xdist_group("real_run")


@pytest.fixture(scope="module")
def verify_sdex(realdata, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real_run")
    assert cli("load", realdata / "ledger-meta/pubnet/run", "--lake", folder / "lake").exit_code == 0
    flags = ("--lake", folder / "lake", "--source", "sdex", "--from", 63092987)
    return lambda served: verify_json(folder / "work", *flags, "--served", served)


def test_the_real_trades_are_complete(realdata, verify_sdex):
    status, sources, findings = verify_sdex(realdata / "expected/sdex-run")

    assert (status, findings) == (0, [])
    sdex = sources["sdex"]
    assert (sdex["status"], sdex["watermark_ledger"], sdex["coverage_pct"]) == ("complete", 63093001, 1)
    assert (sdex["expected_row_count"], sdex["served_row_count"]) == (1153, 1153)
    assert (sdex["is_full_history"], sdex["tip_source"], sdex["evidence"]) == (False, "load", "hashed")
    assert sources["soroswap"]["status"] == "unverified"


def test_a_deleted_trade_and_an_amount_off_by_one_are_named(realdata, verify_sdex, tmp_path):
    trades = read_csv(realdata / "expected/sdex-run/trades.csv")
    deleted = next(row for row in trades[400:] if int(row["op_index"]) >= 1024)
    changed = trades[1000]
    trades.remove(deleted)
    amount = int(changed["base_amount"])
    changed["base_amount"] = amount + 1

    status, sources, findings = verify_sdex(write_csv(tmp_path / "served/trades.csv", trades))

    assert status == 1
    assert [(row["kind"], row["first_ledger"], row["tx_hash"], row["op_index"]) for row in findings] == [
        (kind, int(row["ledger"]), row["tx_hash"], int(row["op_index"]) // 1024)
        for kind, row in (("missing_row", deleted), ("changed_row", changed))
    ]
    assert [findings[1][name] for name in ("column_name", "expected", "served")] == [
        "base_amount",
        str(amount),
        str(amount + 1),
    ]
    watermark = int(deleted["ledger"]) - 1
    assert (sources["sdex"]["watermark_ledger"], sources["sdex"]["lake_complete"]) == (watermark, True)
    assert sources["sdex"]["coverage_pct"] == pytest.approx((watermark - 63092987) / 14)
    assert f"ledger {deleted['ledger']}" in sources["sdex"]["detail"]
    assert "Re-project" in sources["sdex"]["detail"]
