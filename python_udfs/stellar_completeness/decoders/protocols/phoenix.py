"""Phoenix pools and stake contracts. The older ones emit one event for each field of an action."""

from collections.abc import Iterator
from functools import partial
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
    "withdraw_rewards": Action("stake", {"user": address("user_address"), "reward_token": address("token")}),
}


def field_events() -> Iterator[Declaration]:
    for name, action in ACTIONS.items():
        for field, value in action.fields.items():
            yield member(strings(name), strings(field), body=value, record=name)


def join_fields(operation: Operation) -> Iterator[Row | Problem]:
    """A field that its action's group already holds starts the next group."""
    groups: dict[str, dict[str, Record]] = {}
    for record in operation.records:
        action, field = record.kind, record["event_name"]
        if field in groups.get(action, ()):
            yield _joined(action, groups.pop(action))
        groups.setdefault(action, {})[field] = record
    for action, group in groups.items():
        yield _joined(action, group)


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

EVENTS = [
    *field_events(),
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
    member(strings("withdraw_liquidity"), strings("auto unbonded")),
    member(strings("initialize"), strings("LP Share token staking contract")),
    member(strings("toggle_trading"), strings("enabled")),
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
    combine=join_fields,
    makes={"trade": TRADE, "stake": {"amount": "integer"}},
)
