"""Whole runs of the `stellarindex` layout, where that indexer stores less than the chain says."""

from faults.kinds import DUCKDB
from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.operations import emit
from fixtures.scenarios.common import alice, token_a, token_b
from fixtures.scenarios.phoenix import STAKE, fields, row
from fixtures.values import ALICE, TOKEN_A
from protocols.decoding import catalogue
from stellar_completeness.runs.runner import verify
from usage.running import cli, verify_json

WITHOUT_TABLES = ("sushiswap_v3", "upshift", "contract_events")
# What the indexer of August 2026 did otherwise than the chain or the layout: source, kind and column.
KNOWN_DIFFERENCES = {
    ("aquarius", "changed_row", "amount"): {64_700_024, 64_700_025},
    ("aquarius", "changed_row", "shares"): {64_700_024, 64_700_025},
    ("redstone", "undecodable", None): {64_700_066},
    ("redstone", "changed_row", "quote"): {64_700_069},
    ("reflector-dex", "changed_row", "quote"): {64_700_094, 64_700_097},
    ("reflector-fx", "missing_row", None): {64_700_093, 64_700_096, 64_700_099},
}


def test_the_indexers_own_rows_differ_only_where_it_is_known_to(realdata, tmp_path):
    captured = realdata / "indexers" / "stellarindex" / "captured"
    lake, layout = tmp_path / "lake", tmp_path / "august.yml"
    layout.write_text("extends: stellarindex\ntables: {defindex_admin_events: null}\n")
    selected = [name for name in catalogue() if name not in WITHOUT_TABLES]
    assert cli("load", captured / "ledgers.b64.gz", "--lake", lake).exit_code == 0

    _, sources, findings = verify_json(
        tmp_path / "work",
        *("--lake", lake, "--served", captured / "served", "--layout", layout, "--from", 64_700_000),
        *(f"--source={name}" for name in selected),
    )

    found = {}
    for finding in findings:
        key = (finding["source"], finding["kind"], finding["column_name"])
        found.setdefault(key, set()).add(finding["first_ledger"])
    assert found == KNOWN_DIFFERENCES
    failing = {name for name in selected if sources[name]["status"] != "complete"}
    assert failing == {source for source, _, _ in KNOWN_DIFFERENCES}


def test_phoenix_needs_a_row_only_for_a_withdrawals_first_reward(request, tmp_path):
    def rewards(values, *rows):
        return fields(STAKE, "withdraw_rewards", values, *rows)

    first = row("phoenix_stake_events", action="withdraw_rewards", user_addr=ALICE, lp_token=TOKEN_A)
    chain = Chain()
    chain.close(
        emit(*rewards({"user": alice})),
        emit(*rewards({"reward_token": token_a})),
        emit(*rewards({"user": alice, "reward_token": token_a}, first), *rewards({"reward_token": token_b})),
    )
    scope = {"sources": ["phoenix"], "from_ledger": chain.first, "to_ledger": chain.last, "network": "pubnet"}

    verdict = verify(
        scope | DUCKDB.install(deploy(chain), tmp_path, request.getfixturevalue), tmp_path / "work"
    )

    assert verdict.findings == [], verdict.text
    assert [row["source"] for row in verdict.sources if row["status"] == "complete"] == ["phoenix"]
