"""Phoenix pools and stake contracts. The older ones emit one event for each field of an action."""

from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from stellar_completeness.decoders import (
    TRADE,
    Child,
    Declaration,
    Operation,
    Problem,
    Record,
    Row,
    Source,
    address,
    event,
    i128,
    optional,
    strings,
    void,
)
from stellar_completeness.decoders.patterns import Pattern

# A registry does not tell a stake contract from a pool, so both may emit either's events.
member = partial(event, role=("pool", "stake"))


class Action(NamedTuple):
    rows: str
    fields: dict[str, Pattern]  # a field that names no column may be absent


TRADED = {
    "sender": address("taker"),
    "sell_token": address("base_asset"),
    "offer_amount": i128("base_amount"),
    "buy_token": address("quote_asset"),
    "return_amount": i128("quote_amount"),
}
TOKENS = {"sender": address("sender"), "token_a": address("token_a"), "token_b": address("token_b")}
WITHDRAWN = {
    "sender": address("sender"),
    "shares_amount": i128("shares_amount"),
    "return_amount_a": i128("amount_a"),
    "return_amount_b": i128("amount_b"),
}
STAKED = {"user": address("user_address"), "token": address("token"), "amount": i128("amount")}
SWAP_DETAILS = dict.fromkeys(("actual received amount", "spread_amount", "referral_fee_amount"), i128)

ACTIONS = {
    "swap": Action("trade", TRADED | SWAP_DETAILS),
    "provide_liquidity": Action(
        "liquidity", TOKENS | {"token_a-amount": i128("amount_a"), "token_b-amount": i128("amount_b")}
    ),
    "withdraw_liquidity": Action("liquidity", WITHDRAWN),
    "bond": Action("stake", STAKED),
    "unbond": Action("stake", STAKED),
}
REWARDS = "withdraw_rewards"


def field_events() -> Iterator[Declaration]:
    for name, action in ACTIONS.items():
        for field, value in action.fields.items():
            yield member(strings(name), strings(field), body=value, record=name)


def join_fields(operation: Operation) -> Iterator[Row | Problem]:
    yield from _actions(record for record in operation.records if record.kind != REWARDS)
    yield from _rewards(record for record in operation.records if record.kind == REWARDS)


def _actions(records: Iterable[Record]) -> Iterator[Row | Problem]:
    """A field that its action's group already holds starts the next group."""
    groups: dict[str, dict[str, Record]] = {}
    previous = ""
    for record in records:
        action, field = record.kind, record["event_name"]
        # Up to v1.0.0, an unbond names its user and then gives its token and amount under `bond`.
        if (previous, action) == ("unbond", "bond") and field not in groups["unbond"]:
            action = "unbond"
        if field in groups.get(action, ()):
            yield _joined(action, groups.pop(action))
        groups.setdefault(action, {})[field] = record
        previous = action
    for action, group in groups.items():
        yield _joined(action, group)


def _rewards(records: Iterable[Record]) -> Iterator[Row]:
    """One row per token paid. A withdrawal names its user, then each token once; an unbond names no user.

    A user's first token is a `withdraw_rewards` row, at the user's event. Any other is a `reward_token` row.
    """
    user: Record | None = None
    paid: set[str] = set()
    for record in records:
        if record["event_name"] == "user":
            user, paid = record, set()
            continue
        token = record["token"]
        if token in paid:
            user = None
        if user is None:
            yield record.row("stake", event_name="reward_token", token=token)
        else:
            place, name = (record, "reward_token") if paid else (user, REWARDS)
            yield place.row("stake", event_name=name, user_address=user["user_address"], token=token)
        paid.add(token)


def _joined(action: str, group: dict[str, Record]) -> Row | Problem:
    first = next(iter(group.values()))
    kind, fields = ACTIONS[action]
    columns = {field: value.column for field, value in fields.items() if value.column}
    if missing := [field for field in columns if field not in group]:
        return first.problem(f"The {action} has no event for {', '.join(missing)}.")
    return first.row(
        kind, event_name=action, **{column: group[field][column] for field, column in columns.items()}
    )


def single(name: str, first: str, second: str, body: Pattern, rows: str) -> Declaration:
    """An event of two String topics, which are prose: `name` stands in for them."""
    topics = strings(first), strings(second)
    return event(
        *topics, body=body, rows=rows, role=("pool", "stake", "factory"), constants={"event_name": name}
    )


USER, TOKEN, ADMIN = address("user_address"), address("token"), optional(address("admin"))
PROVIDED = TOKENS | {"actual_received_a": i128("amount_a"), "actual_received_b": i128("amount_b")}
ADMIN_CHANGES = strings(
    "Admin replacement requested by old admin: ",
    "Replace with new admin: ",
    "Undo admin change: ",
    "Accepted new admin: ",
)
# A blended pool lends its tokens to a delegate, which gives them back with their yield.
DELEGATED = strings(
    *("withdraw_to_delegate", "withdraw_token", "withdraw_amount"),
    *("deposit_from_delegate", "deposit_token", "deposit_amount"),
    *("donate_from", "donate_token", "donate_amount"),
)

NO_OPS = [
    member(strings("withdraw_liquidity"), strings("auto unbonded")),
    member(strings("toggle_trading"), strings("enabled")),
    member(strings("blend_pool"), DELEGATED),
    member(strings("blend_pool"), strings("set_delegate"), body=void),
    member(strings("Stable Pool: ", "Stake: "), ADMIN_CHANGES),
    member(strings("initialize"), strings("LP Share token staking contract")),
    member(strings("Stake"), strings("Initialized with admin: ")),
    member(strings(REWARDS), strings("reward_amount")),
    member(strings("distribute_rewards"), strings("amount")),
    member(
        strings("fund_reward_distribution", "fund_distribution"),
        strings("asset", "amount", "start_time", "end_time"),
    ),
    # In v1.1.0, a stake contract keeps each distribution in a contract of its own.
    member(strings("initialize"), strings("StakingRewards rewards distribution contract")),
    member(strings("calculate_bond", "calculate_unbond"), strings("user")),
    member(strings("stake_rewards"), strings("add_user")),
    event(strings("initialize"), strings("LP factory contract"), role="factory"),
    event(strings("Factory: "), ADMIN_CHANGES, role="factory"),
]

EVENTS = [
    *field_events(),
    member(strings(REWARDS), strings("user"), body=USER, record=REWARDS),
    member(strings(REWARDS), strings("reward_token"), body=TOKEN, record=REWARDS),
    member("swap", body=TRADED, rows="trade"),
    member("provide_liquidity", body=PROVIDED, rows="liquidity"),
    member("withdraw_liquidity", body=WITHDRAWN, rows="liquidity"),
    single("distribute_rewards", "distribute_rewards", "asset", TOKEN, "stake"),
    single("create_distribution_flow", "create_distribution_flow", "asset", TOKEN, "stake"),
    single("migration_started", "Stake: Migration: ", "Start of migration for user: ", USER, "stake"),
    single("migration_queried", "Stake: Migration: ", "Query for user completed: ", USER, "stake"),
    single("migration_completed", "Stake", "Migration for user completed and stored: ", USER, "stake"),
    single("token_a", "initialize", "XYK LP token_a", TOKEN, "initialize"),
    single("token_b", "initialize", "XYK LP token_b", TOKEN, "initialize"),
    single("replace_requested", "XYK Pool: ", "Admin replacement requested by old admin: ", ADMIN, "admin"),
    single("replace_set", "XYK Pool: ", "Replace with new admin: ", ADMIN, "admin"),
    single("undo", "XYK Pool: ", "Undo admin change: ", ADMIN, "admin"),
    single("accepted", "XYK Pool: ", "Accepted new admin: ", ADMIN, "admin"),
    single("factory_config_updated", "Factory", "Updated Config", void, "admin"),
    single("blend_set_delegate", "blend_pool", "set_delegate", address("admin"), "admin"),
    single("blend_set_min_trading_a", "blend_pool", "set_min_trading_a", i128("amount"), "admin"),
    single("blend_set_min_trading_b", "blend_pool", "set_min_trading_b", i128("amount"), "admin"),
    *NO_OPS,
    event(
        strings("create"),
        strings("liquidity_pool"),
        body=address("pool"),
        role="factory",
        announces=Child("pool"),
    ),
]

PHOENIX = Source(
    "phoenix",
    "Swaps, liquidity, staking and governance of Phoenix pools.",
    EVENTS,
    genesis=51_572_016,
    default_role="pool",
    salts=lambda tokens: [sha256(kind + tokens).digest() for kind in (b"", b"\x02")],
    combine=join_fields,
    makes={"trade": TRADE, "stake": {"amount": "integer"}},
)
