"""Sorocredit. The main contract deploys one collateral contract per position."""

from functools import partial

from stellar_completeness.decoders import Child, Source, address, event, i128, optional, seconds, string

COLLATERAL, POSITION = address("collateral_contract"), string("position_uuid")
STATEMENT, AMOUNT = string("statement_uuid"), i128("amount")
# The debts come as one list of assets and one of amounts. The first debt is the row's.
SETTLEMENT = [
    address("settler"),
    [optional(address("debt_asset")), ...],
    [optional(i128("settled_amount")), ...],
    ...,
]

member = partial(event, role=("main", "collateral"))

EVENTS = [
    event(
        "NewCollateralContract",
        COLLATERAL,
        body=[string("position_name"), address("owner"), ...],
        rows="position",
        role="main",
        announces=Child("collateral_contract"),
    ),
    member(
        "StatementPublished",
        STATEMENT,
        POSITION,
        body=[AMOUNT, COLLATERAL, seconds("statement_time"), ...],
        rows="statement",
    ),
    # Despite its name, this is the scheduled settlement of a statement.
    member("Liquidation", COLLATERAL, POSITION, STATEMENT, body=SETTLEMENT, rows="settlement"),
    member("Withdrawal", COLLATERAL, body=[address("asset"), address("account"), AMOUNT, ...], rows="event"),
    member("SupportedAssetAdded", address("asset"), rows="event"),
    member(("BeaconUpdated", "CollateralHashUpdated", "TreasuryUpdated"), ..., rows="event"),
]

SOROCREDIT = Source(
    "sorocredit",
    "Positions, statements, settlements and withdrawals of Sorocredit.",
    EVENTS,
    genesis=61_620_822,
    default_role="collateral",
)
