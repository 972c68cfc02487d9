"""The ledger itself: its headers, transactions, operations and payments."""


def asset_columns(name: str) -> dict[str, str]:
    return {name: "asset", f"{name}_type": "text", f"{name}_code": "text", f"{name}_issuer": "address"}
