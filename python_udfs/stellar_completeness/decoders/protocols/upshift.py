"""Upshift vaults. Each is its own share token."""

from stellar_completeness.decoders import Source, address, event, i128, token_events

CALLER, RECEIVER, OWNER, SHARES = address("caller"), address("receiver"), address("owner"), i128("shares")
FLOW = {"assets": i128, "shares": i128}
CUSTODY = (
    "deposit_to_subaccount",
    "withdraw_from_subaccount",
    "wallet_deployed_updated",
    "wallet_deployed_batch_applied",
    "wallet_net_deployed_seeded",
    "wallet_balance_diverged",
    "wallet_balance_probe_failed",
    "strategy_balance_probe_failed",
)
GOVERNANCE = (
    "subaccount_added",
    "subaccount_removed",
    "admin_set",
    "admin_transfer_proposed",
    "admin_transfer_accepted",
    "admin_transfer_cancelled",
    "operator_set",
    "aum_limits_changed",
    "aum_window_limits_changed",
    "vault_paused",
    "vault_unpaused",
)

EVENTS = [
    # The owner is whoever gives up the assets or the shares. The two events name it in different places.
    event("deposit", CALLER, OWNER, RECEIVER, body=FLOW, rows="event"),
    event("withdraw", CALLER, RECEIVER, OWNER, body=FLOW, rows="event"),
    event("transfer", CALLER, RECEIVER, body=SHARES | {"amount": SHARES}, rows="event"),
    event("deployed_assets_changed", CALLER, body={"old_amount": i128, "new_amount": i128}, rows="event"),
    event(CUSTODY + GOVERNANCE, ...),
    *token_events(),
]

UPSHIFT = Source(
    "upshift",
    "Deposits, withdrawals, share transfers and deployed assets of Upshift vaults.",
    EVENTS,
    genesis=62_623_313,
    default_role="vault",
)
