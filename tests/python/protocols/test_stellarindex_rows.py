"""Whole runs of the `stellarindex` layout, where that indexer stores less than the chain says."""

from faults.kinds import DUCKDB
from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.operations import emit
from fixtures.scenarios.common import alice, token_a, token_b
from fixtures.scenarios.phoenix import STAKE, fields, row
from fixtures.values import ALICE, TOKEN_A
from stellar_completeness.runs.runner import verify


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
