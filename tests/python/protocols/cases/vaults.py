"""DeFindex, Upshift and Sorocredit."""

from fixtures.values import ALICE, BOB, CAROL, TOKEN_A, TOKEN_B, contract, string, u32, u64
from protocols.case import announcement, emitter, row

vault, strategy = emitter("defindex", "vault"), emitter("defindex", "strategy")
factory = emitter("defindex", "factory")
VAULT, BLEND_STRATEGY, STRATEGY = string("DeFindexVault"), string("BlendStrategy"), contract("strategy")
VAULT_FLOW = row("flow", layer="vault", actor=ALICE, amounts="1,2", shares=3)
STRATEGY_FLOW = row("flow", layer="strategy", actor=ALICE, amount=5)
ORDER, ORDERED = (
    {"caller": ALICE, "strategy_address": STRATEGY},
    row("admin", caller=ALICE, strategy=STRATEGY),
)
APPOINTED = row("admin", new_address=BOB)
FEES = row("fee", token=TOKEN_A, amount=1), row("fee", token=TOKEN_B, amount=2, item=1)

DEFINDEX_CASES = [
    *(
        strategy([BLEND_STRATEGY, name], {"from": ALICE, "amount": 5}, STRATEGY_FLOW | {"event_name": name})
        for name in ("deposit", "withdraw", "harvest")
    ),
    vault([BLEND_STRATEGY, "deposit"], {"from": ALICE, "amount": 5}, STRATEGY_FLOW),
    vault([VAULT, "deposit"], {"depositor": ALICE, "amounts": [1, 2], "df_tokens_minted": 3}, VAULT_FLOW),
    vault(
        [VAULT, "withdraw"],
        {"withdrawer": ALICE, "amounts_withdrawn": [1, 2], "df_tokens_burned": 3},
        VAULT_FLOW,
    ),
    vault([VAULT, "dfees"], {"distributed_fees": [[TOKEN_A, 1], [TOKEN_B, 2]]}, *FEES),
    vault([VAULT, "dfees"], {"distributed_fees": []}),
    vault([VAULT, "rescue"], ORDER | {"amount_withdrawn": 5}, ORDERED | {"amount": "5"}),
    vault([VAULT, "paused"], ORDER, ORDERED),
    vault([VAULT, "unpaused"], ORDER, ORDERED),
    vault([VAULT, "nreceiver"], {"caller": ALICE, "new_fee_receiver": BOB}, APPOINTED | {"caller": ALICE}),
    vault([VAULT, "nmanager"], {"new_manager": BOB}, APPOINTED),
    vault([VAULT, "nemanager"], {"new_emergency_manager": BOB}, APPOINTED),
    vault([VAULT, "rbmanager"], {"new_rebalance_manager": BOB}, APPOINTED),
    *(vault([VAULT, name], {}) for name in ("rebalance", "n_wasm")),
    vault([VAULT, "qmanager"], {"timestamp": u64(9)}),
    strategy([BLEND_STRATEGY, "setkeeper"], [ALICE, BOB]),
    *(
        strategy([string(kind), name], {"from": ALICE, "amount": 5})
        for kind in ("HodlStrategy", "FixAprStrategy")
        for name in ("deposit", "withdraw", "harvest")
    ),
    *(
        factory([string("DeFindexFactory"), name], {})
        for name in ("create", "n_fee", "n_wasm", "nadmin", "nreceiver")
    ),
]

upshift = emitter("upshift", "vault")
FLOW, DEPLOYED = {"assets": 2, "shares": 2_000_000}, {"old_amount": 7, "new_amount": 9}
PARTIES = {"caller": ALICE, "receiver": BOB}
UPSHIFT_CASES = [
    # OpenZeppelin's vault emits (operator, from, receiver) and (operator, receiver, owner).
    upshift(["deposit", ALICE, CAROL, BOB], FLOW, row("event", **PARTIES, owner=CAROL, **FLOW)),
    upshift(["withdraw", ALICE, BOB, CAROL], FLOW, row("event", **PARTIES, owner=CAROL, **FLOW)),
    upshift(["transfer", ALICE, BOB], 5, row("event", **PARTIES, shares=5)),
    upshift(["transfer", ALICE, BOB], {"amount": 5, "to_muxed_id": None}, row("event", **PARTIES, shares=5)),
    upshift(["deployed_assets_changed", ALICE], DEPLOYED, row("event", caller=ALICE, **DEPLOYED)),
    *(
        upshift([name, ALICE, BOB], {"amount": 1})
        for name in ("deposit_to_subaccount", "withdraw_from_subaccount")
    ),
    *(upshift([name, ALICE], {}) for name in ("wallet_deployed_updated", "wallet_net_deployed_seeded")),
    *(upshift([name, ALICE], {}) for name in ("subaccount_added", "admin_set", "operator_set")),
    *(upshift([name, ALICE], {}) for name in ("vault_paused", "vault_unpaused", "admin_transfer_cancelled")),
    upshift(["admin_transfer_proposed", ALICE], {"pending_admin": BOB, "deadline": u64(9)}),
    upshift(["admin_transfer_accepted", ALICE, BOB], {}),
    upshift(["aum_limits_changed", ALICE], {"old_increase_bps": u32(1), "new_increase_bps": u32(2)}),
    upshift(
        ["aum_window_limits_changed", ALICE], {"old_window_duration": u64(1), "new_window_duration": u64(2)}
    ),
    upshift(
        ["subaccount_removed", ALICE, BOB],
        {"total_deployed_assets": 5, "strategy_balance": None, "subaccount_type": ["Wallet"]},
    ),
    upshift(["wallet_deployed_batch_applied", ALICE], {"count": u32(2), "net_delta": -1}),
    upshift(["wallet_balance_diverged", BOB], {"tracked_net_deployed": 5, "wallet_balance": 6}),
    upshift(["wallet_balance_probe_failed", BOB], {"tracked_net_deployed": 5}),
    upshift(["strategy_balance_probe_failed", BOB], {"reason": ["InvokeError"]}),
]

main, child = emitter("sorocredit", "main"), emitter("sorocredit", "collateral")
COLLATERAL = contract("collateral")
LIQUIDATION = ["Liquidation", COLLATERAL, string("p-1"), string("s-1")]
STATEMENT = {"collateral_contract": COLLATERAL, "position_uuid": "p-1", "statement_uuid": "s-1"}
SOROCREDIT_CASES = [
    main(
        ["NewCollateralContract", COLLATERAL],
        [string("Collateral-p-1"), ALICE],
        row("position", collateral_contract=COLLATERAL, position_name="Collateral-p-1", owner=ALICE),
        announcement(COLLATERAL, "collateral"),
    ),
    main(
        ["StatementPublished", string("s-1"), string("p-1")],
        [5, COLLATERAL, u64(9)],
        row("statement", **STATEMENT, amount=5, statement_time=9000),
    ),
    main(
        LIQUIDATION,
        [BOB, [TOKEN_A, TOKEN_B], [5, 6], [7], 8],
        row("settlement", **STATEMENT, settler=BOB, debt_asset=TOKEN_A, settled_amount=5),
    ),
    main(LIQUIDATION, [BOB, [], []], row("settlement", **STATEMENT, settler=BOB)),
    child(
        ["Withdrawal", COLLATERAL],
        [TOKEN_A, ALICE, 5],
        row("event", collateral_contract=COLLATERAL, asset=TOKEN_A, account=ALICE, amount=5),
    ),
    main(["SupportedAssetAdded", TOKEN_A], [None, 0], row("event", asset=TOKEN_A)),
    *(
        main([name], [None, BOB], row("event", event_name=name))
        for name in ("BeaconUpdated", "CollateralHashUpdated", "TreasuryUpdated")
    ),
]

CASES = DEFINDEX_CASES + UPSHIFT_CASES + SOROCREDIT_CASES
