"""Circle's Cross-Chain Transfer Protocol: the token messenger, message transmitter and forwarder."""

from functools import partial

from stellar_completeness.decoders import Source, address, anything, binary, event, i128, u32, void

TOKEN, RECIPIENT, DOMAIN, FEE = address("token"), address("recipient"), u32("remote_domain"), i128("fee")
NEW, OLD = address("new_address"), address("old_address") | void
BURN = {"amount": i128, "max_fee": FEE, "destination_domain": DOMAIN, "mint_recipient": binary}
# Circle's contracts can emit these too. None moves funds.
OTHER_GOVERNANCE = (
    "attester_disabled",
    "min_fee_set",
    "remote_token_messenger_removed",
    "swap_minter_config_removed",
    "token_pair_unlinked",
)

row = partial(event, rows="event")

TRANSFERS = [
    row("deposit_for_burn", TOKEN, address("depositor"), u32, body=BURN),
    row("mint_and_withdraw", RECIPIENT, TOKEN, body={"amount": i128, "fee_collected": FEE}),
    row("mint_and_forward", body={"amount": i128, "token": TOKEN, "forward_recipient": RECIPIENT}),
    row("message_sent", body=binary | {"message": anything}),
    row("message_received", address, binary("nonce"), u32, body={"source_domain": DOMAIN, "sender": binary}),
]

GOVERNANCE = [
    row("ownership_transfer", body={"new_owner": NEW, "old_owner": OLD}),
    row("ownership_transfer_completed", body={"new_owner": NEW}),
    row(("admin_changed", "admin_change_started"), body={"new_admin": NEW, "old_admin": OLD}),
    row(("attester_manager_updated", "denylister_changed"), OLD, NEW),
    row("min_fee_controller_set", NEW),
    row("fee_recipient_set", body={"fee_recipient": NEW}),
    row("pauser_changed", body={"new_address": NEW}),
    row("rescuer_changed", body={"new_rescuer": NEW}),
    row("set_token_controller", body={"token_controller": NEW}),
    row(("denylisted", "un_denylisted"), address("account")),
    row("attester_enabled", binary("attester")),
    row("remote_token_messenger_added", body={"domain": DOMAIN, "token_messenger": binary}),
    row("token_pair_linked", body={"local_token": TOKEN, "remote_domain": DOMAIN, "remote_token": binary}),
    row("max_message_body_size_updated", body={"new_max_message_body_size": u32("setting")}),
    row("signature_threshold_updated", body={"new_signature_threshold": u32("setting")}),
    row("set_burn_limit_per_message", TOKEN, body={"burn_limit_per_message": i128("setting")}),
    row("swap_minter_config_set", TOKEN, body={"swap_minter_config": {"swap_minter": NEW}}),
    row(
        "token_decimal_config_added", TOKEN, body={"token_decimal_config": {"local_decimals": u32("setting")}}
    ),
    event(OTHER_GOVERNANCE, ...),
    event(("paused", "unpaused")),
]

CCTP = Source(
    "cctp",
    "Burns, mints, messages and governance of Circle's bridge.",
    TRANSFERS + GOVERNANCE,
    genesis=62_146_641,
    default_role="bridge",
)
