"""DeFindex vaults and their strategies. A factory's `create` does not name its vault, so it admits none."""

from functools import partial

from stellar_completeness.decoders import Source, address, each, event, i128, joined, strings, token_events

ACTOR, AMOUNTS, SHARES = address("actor"), [joined(i128("amounts"))], i128("shares")
STRATEGY, NEW_ADDRESS = {"caller": address, "strategy_address": address("strategy")}, address("new_address")
STRATEGY_FLOWS = ("deposit", "withdraw", "harvest")

# A registry does not tell a strategy from a vault, so both may emit either's events.
MEMBERS = ("vault", "strategy")
vault = partial(event, strings("DeFindexVault"), role=MEMBERS)
flow = partial(vault, rows="flow", constants={"layer": "vault"})
admin = partial(vault, rows="admin")

EVENTS = [
    event(
        strings("BlendStrategy"),
        STRATEGY_FLOWS,
        body={"from": ACTOR, "amount": i128},
        rows="flow",
        role=MEMBERS,
        constants={"layer": "strategy"},
    ),
    flow("deposit", body={"depositor": ACTOR, "amounts": AMOUNTS, "df_tokens_minted": SHARES}),
    flow("withdraw", body={"withdrawer": ACTOR, "amounts_withdrawn": AMOUNTS, "df_tokens_burned": SHARES}),
    vault("dfees", body={"distributed_fees": [each([address("token"), i128("amount")])]}, rows="fee"),
    admin("rescue", body=STRATEGY | {"amount_withdrawn": i128("amount")}),
    admin(("paused", "unpaused"), body=STRATEGY),
    admin("nreceiver", body={"caller": address, "new_fee_receiver": NEW_ADDRESS}),
    admin("nmanager", body={"new_manager": NEW_ADDRESS}),
    admin("nemanager", body={"new_emergency_manager": NEW_ADDRESS}),
    admin("rbmanager", body={"new_rebalance_manager": NEW_ADDRESS}),
    vault(("rebalance", "n_wasm", "qmanager")),
    event(strings("BlendStrategy"), "setkeeper", role=MEMBERS),
    event(strings("HodlStrategy", "FixAprStrategy"), STRATEGY_FLOWS, role=MEMBERS),
    event(strings("DeFindexFactory"), ("create", "n_fee", "n_wasm", "nadmin", "nreceiver"), role="factory"),
    *token_events(),
]

DEFINDEX = Source(
    "defindex",
    "Deposits, withdrawals, fees and governance of DeFindex vaults and strategies.",
    EVENTS,
    genesis=55_484_403,
    default_role="vault",
)
