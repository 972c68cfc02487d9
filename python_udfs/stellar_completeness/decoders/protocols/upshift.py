"""Upshift vaults. Each is its own share token."""

from stellar_completeness.decoders import Source, address, event, i128, token_events

CALLER, RECEIVER, SHARES = address("caller"), address("receiver"), i128("shares")
FLOW = {"assets": i128, "shares": i128}
CUSTODY = (
    "deposit_to_subaccount",
    "withdraw_from_subaccount",
    "wallet_deployed_updated",
    "wallet_net_deployed_seeded",
)
GOVERNANCE = ("subaccount_added", "admin_set", "operator_set", "vault_paused", "vault_unpaused")

EVENTS = [
    event(("deposit", "withdraw"), CALLER, RECEIVER, address("owner"), body=FLOW, rows="event"),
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
