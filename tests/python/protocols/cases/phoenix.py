"""Phoenix's events in the order that each release emits them."""

from fixtures.values import ALICE, BOB, TOKEN_A, TOKEN_B, TOKEN_C, string, u64, u128
from protocols.case import Case, row


def emitted(role, events, *rows):
    """Each event is its two String topics and its body."""
    return Case(
        "phoenix", role, [([string(first), string(second)], body) for first, second, body in events], rows
    )


def stake(name, at=0, **values):
    return row("stake", event_name=name, **values) | ({"at": at} if at else {})


def staking(first, rest):
    return [(first, "user", ALICE), (rest, "token", TOKEN_C), (rest, "amount", 3)]


def admin_changes(title):
    return [
        (title, "Admin replacement requested by old admin: ", ALICE),
        (title, "Replace with new admin: ", BOB),
        (title, "Undo admin change: ", None),
        (title, "Accepted new admin: ", BOB),
    ]


BOND, UNBOND, EARLY_UNBOND = staking("bond", "bond"), staking("unbond", "unbond"), staking("unbond", "bond")
STAKED = {"user_address": ALICE, "token": TOKEN_C, "amount": 3}

BONDS = [
    emitted("stake", EARLY_UNBOND, stake("unbond", **STAKED)),
    emitted("stake", EARLY_UNBOND * 2, stake("unbond", **STAKED), stake("unbond", 3, **STAKED)),
    emitted("stake", BOND + EARLY_UNBOND, stake("bond", **STAKED), stake("unbond", 3, **STAKED)),
    emitted("stake", EARLY_UNBOND + BOND, stake("unbond", **STAKED), stake("bond", 3, **STAKED)),
    emitted("stake", EARLY_UNBOND[:2], {"problem": "The unbond has no event for amount."}),
    emitted(
        "stake",
        EARLY_UNBOND[:1] + BOND,
        {"problem": "The unbond has no event for token, amount."},
        stake("bond", 1, **STAKED),
    ),
    emitted(
        "stake",
        UNBOND + BOND[1:],
        stake("unbond", **STAKED),
        {"problem": "The bond has no event for user.", "at": 3},
    ),
]

BY_ALICE, BY_BOB = (("withdraw_rewards", "user", user) for user in (ALICE, BOB))
PAID_A, PAID_B = (("withdraw_rewards", "reward_token", token) for token in (TOKEN_A, TOKEN_B))
AMOUNT = ("withdraw_rewards", "reward_amount", 7)
WITHDRAWN = stake("withdraw_rewards", user_address=ALICE, token=TOKEN_A)

REWARDS = [
    emitted("stake", [BY_ALICE]),
    emitted("stake", [BY_ALICE, PAID_A], WITHDRAWN),
    emitted("stake", [BY_BOB, BY_ALICE, PAID_A], WITHDRAWN | {"at": 1}),
    emitted(
        "stake",
        [BY_ALICE, PAID_A, PAID_B, BY_BOB, PAID_A],
        WITHDRAWN,
        stake("reward_token", 2, user_address=ALICE, token=TOKEN_B),
        stake("withdraw_rewards", 3, user_address=BOB, token=TOKEN_A),
    ),
    # v1.0.0 gives each reward's amount, and withdraws the rewards before it unbonds.
    emitted(
        "stake",
        [BY_ALICE, PAID_A, AMOUNT, PAID_B, AMOUNT, *EARLY_UNBOND],
        WITHDRAWN,
        stake("reward_token", 3, user_address=ALICE, token=TOKEN_B),
        stake("unbond", 5, **STAKED),
    ),
    # After v2.0.0, an unbond pays the rewards without naming the user.
    emitted("stake", [PAID_A, *UNBOND], stake("reward_token", token=TOKEN_A), stake("unbond", 1, **STAKED)),
    emitted(
        "stake",
        [BY_ALICE, PAID_A, PAID_A, *UNBOND],
        WITHDRAWN,
        stake("reward_token", 2, token=TOKEN_A),
        stake("unbond", 3, **STAKED),
    ),
    emitted(
        "stake",
        [("distribute_rewards", "asset", TOKEN_A), ("distribute_rewards", "amount", u128(7))],
        stake("distribute_rewards", token=TOKEN_A),
    ),
]

FUNDING = {"asset": TOKEN_A, "amount": 7, "start_time": u64(1), "end_time": u64(9)}
DELEGATIONS = {
    "withdraw": "withdraw_to_delegate",
    "deposit": "deposit_from_delegate",
    "donate": "donate_from",
}

NO_OPS = [
    *(
        emitted("stake", [(action, *field) for field in FUNDING.items()])
        for action in ("fund_reward_distribution", "fund_distribution")
    ),
    emitted("stake", [("Stake", "Initialized with admin: ", ALICE)]),
    emitted("stake", admin_changes("Stake: ")),
    emitted("stake", [("initialize", "StakingRewards rewards distribution contract", None)]),
    *(emitted("stake", [(action, "user", ALICE)]) for action in ("calculate_bond", "calculate_unbond")),
    emitted("stake", [("stake_rewards", "add_user", ALICE)]),
    emitted("pool", admin_changes("Stable Pool: ")),
    emitted("pool", [("blend_pool", "set_delegate", None)]),
    *(
        emitted(
            "pool",
            [
                ("blend_pool", party, BOB),
                ("blend_pool", f"{verb}_token", TOKEN_A),
                ("blend_pool", f"{verb}_amount", 7),
            ],
        )
        for verb, party in DELEGATIONS.items()
    ),
    emitted("factory", [("initialize", "LP factory contract", ALICE)]),
    emitted("factory", admin_changes("Factory: ")),
]

CASES = BONDS + REWARDS + NO_OPS
