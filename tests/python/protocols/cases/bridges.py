"""CCTP and Rozo."""

from stellar_sdk import MuxedAccount

from fixtures.values import ALICE, BOB, TOKEN_A, address, string, u32
from protocols.case import emitter, row

cctp, rozo = emitter("cctp", "bridge"), emitter("rozo", "bridge")
REMOTE, MUXED = bytes(range(32)), MuxedAccount(BOB, 7).account_muxed
BURN = {"amount": 50, "max_fee": 2, "destination_domain": u32(6), "mint_recipient": REMOTE, "hook_data": b""}
BURNT = {"token": TOKEN_A, "depositor": ALICE, "amount": 50, "fee": 2, "remote_domain": 6}
MINTED = {"recipient": BOB, "token": TOKEN_A, "amount": 50}
APPOINTED, REPLACED = row("event", new_address=BOB), row("event", new_address=BOB, old_address=ALICE)

TRANSFER_CASES = [
    cctp(
        ["deposit_for_burn", TOKEN_A, ALICE, u32(2000)],
        BURN,
        row("event", **BURNT, mint_recipient=REMOTE.hex()),
    ),
    cctp(
        ["mint_and_withdraw", BOB, TOKEN_A], {"amount": 50, "fee_collected": 2}, row("event", **MINTED, fee=2)
    ),
    cctp(
        ["mint_and_forward"],
        {"amount": 50, "token": TOKEN_A, "forward_recipient": BOB},
        row("event", **MINTED),
    ),
    cctp(
        ["mint_and_forward"],
        {"amount": 50, "token": TOKEN_A, "forward_recipient": address(MUXED)},
        row("event", **MINTED | {"recipient": MUXED}),
    ),
    cctp(["message_sent"], {"message": b"burn"}, row("event")),
    cctp(["message_sent"], b"burn", row("event")),
    cctp(
        ["message_received", ALICE, b"\x07", u32(2000)],
        {"source_domain": u32(6), "sender": REMOTE, "message_body": b"burn"},
        row("event", nonce="07", remote_domain=6, sender=REMOTE.hex()),
    ),
]

GOVERNANCE_CASES = [
    cctp(
        ["ownership_transfer"], {"live_until_ledger": u32(9), "new_owner": BOB, "old_owner": ALICE}, REPLACED
    ),
    cctp(["ownership_transfer_completed"], {"new_owner": BOB}, APPOINTED),
    cctp(["admin_changed"], {"new_admin": BOB, "old_admin": None}, APPOINTED),
    cctp(["admin_change_started"], {"new_admin": BOB, "old_admin": ALICE}, REPLACED),
    cctp(["attester_manager_updated", None, BOB], {}, APPOINTED),
    cctp(["denylister_changed", ALICE, BOB], {}, REPLACED),
    cctp(["min_fee_controller_set", BOB], {}, APPOINTED),
    cctp(["fee_recipient_set"], {"fee_recipient": BOB}, APPOINTED),
    cctp(["pauser_changed"], {"new_address": BOB}, APPOINTED),
    cctp(["rescuer_changed"], {"new_rescuer": BOB}, APPOINTED),
    cctp(["set_token_controller"], {"token_controller": BOB}, APPOINTED),
    cctp(["denylisted", BOB], {}, row("event", account=BOB)),
    cctp(["un_denylisted", BOB], {}, row("event", account=BOB)),
    cctp(["attester_enabled", b"\xab"], {}, row("event", attester="ab")),
    cctp(
        ["remote_token_messenger_added"],
        {"domain": u32(0), "token_messenger": REMOTE},
        row("event", remote_domain=0, token_messenger=REMOTE.hex()),
    ),
    cctp(
        ["token_pair_linked"],
        {"local_token": TOKEN_A, "remote_domain": u32(6), "remote_token": REMOTE},
        row("event", token=TOKEN_A, remote_domain=6, remote_token=REMOTE.hex()),
    ),
    cctp(["max_message_body_size_updated"], {"new_max_message_body_size": u32(8)}, row("event", setting=8)),
    cctp(
        ["signature_threshold_updated"],
        {"old_signature_threshold": u32(1), "new_signature_threshold": u32(2)},
        row("event", setting=2),
    ),
    cctp(
        ["set_burn_limit_per_message", TOKEN_A],
        {"burn_limit_per_message": 9},
        row("event", token=TOKEN_A, setting=9),
    ),
    cctp(
        ["swap_minter_config_set", TOKEN_A],
        {"swap_minter_config": {"allow_asset": ALICE, "swap_minter": BOB}},
        APPOINTED | {"token": TOKEN_A},
    ),
    cctp(
        ["token_decimal_config_added", TOKEN_A],
        {"token_decimal_config": {"canonical_decimals": u32(6), "local_decimals": u32(7)}},
        row("event", token=TOKEN_A, setting=7),
    ),
    cctp(["attester_disabled", b"\xab"], {}),
    cctp(["min_fee_set", TOKEN_A], {"min_fee": 1}),
    cctp(["remote_token_messenger_removed"], {"domain": u32(6)}),
    cctp(["swap_minter_config_removed", TOKEN_A], {}),
    cctp(["token_pair_unlinked"], {"local_token": TOKEN_A}),
    cctp(["paused"], {}),
    cctp(["unpaused"], {}),
]

SENT = {"destination": BOB, "amount": 50}
PAYMENT = SENT | {"from": ALICE, "memo": string("order 'ß', 7")}
PAID = row("event", **SENT, from_address=ALICE, memo="order 'ß', 7")
ROZO_CASES = [
    *(rozo([name], PAYMENT, PAID) for name in ("payment_event", "payment")),
    *(
        rozo([name], SENT | {"token": TOKEN_A}, row("event", **SENT, token=TOKEN_A))
        for name in ("flush_event", "flush")
    ),
    rozo(["payment", ALICE], PAYMENT, PAID),
    rozo(["flush", BOB], SENT | {"token": TOKEN_A}, row("event", **SENT, token=TOKEN_A)),
]

CASES = TRANSFER_CASES + GOVERNANCE_CASES + ROZO_CASES
