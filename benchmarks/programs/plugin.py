"""A plug-in source whose rows are made by a Python function."""

from collections.abc import Iterator

from stellar_completeness.decoders import TRADE, Operation, Row, Source, address, event, i128


def trades(operation: Operation) -> Iterator[Row]:
    for swap in operation.records:
        assets = {"base_asset": swap["sold"], "quote_asset": swap["bought"]}
        yield swap.row(
            "trade", **assets, base_amount=swap["paid"] - swap["fee"], quote_amount=swap["received"]
        )


SWAP = event(
    "trade",
    address("sold"),
    address("bought"),
    address,
    body=[i128("paid"), i128("received"), i128("fee")],
    record="swap",
)
PLUGIN = Source(
    "plugin",
    "Swaps net of fees.",
    [SWAP],
    genesis=2,
    default_role="pool",
    combine=trades,
    makes={"trade": TRADE},
)
