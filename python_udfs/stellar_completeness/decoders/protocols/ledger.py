"""The ledger itself: its headers, transactions, operations and payments."""

from stellar_completeness.decoders import Source


def asset_columns(name: str) -> dict[str, str]:
    return {name: "asset", f"{name}_type": "text", f"{name}_code": "text", f"{name}_issuer": "address"}


def _account_columns(name: str) -> dict[str, str]:
    """The base account and, if it is muxed, its M address and id."""
    return {name: "address", f"{name}_muxed": "address", f"{name}_muxed_id": "integer"}


def _all(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


# `memo` is the text, the id in decimal, or the hash in hex.
_MEMO = {"memo_type": "text", "memo": "string", "memo_hash": "hash"}

LEDGER = {
    **_all("hash", "ledger_hash previous_hash tx_set_hash result_set_hash bucket_list_hash"),
    **_all("int64", "protocol_version total_coins fee_pool inflation_sequence"),
    "id_pool": "integer",
    **_all("int64", "base_fee base_reserve max_tx_set_size"),
    # The validator that proposed the ledger.
    "node_id": "address",
    "signature": "hex",
    "header_xdr": "xdr",
    **_all("int64", "transaction_count successful_transaction_count failed_transaction_count"),
    **_all("int64", "operation_count successful_operation_count"),
}

# Of a fee bump, these describe the inner transaction, except for `fee_charged`, the outcome and `signatures`.
TRANSACTION = {
    **_account_columns("account"),
    **_all("int64", "sequence_number max_fee fee_charged operation_count"),
    "is_successful": "boolean",
    "result_code": "text",
    "signatures": "array",  # in base64
    **_MEMO,
    # A maximum of 0 means none.
    **_all("integer", "min_time max_time min_sequence_age"),
    **_all("int64", "min_ledger max_ledger min_sequence_number min_sequence_ledger_gap"),
    "extra_signers": "array",
    # Fee bumps only.
    **_account_columns("fee_account"),
    "fee_bump_max_fee": "int64",
    "inner_hash": "hash",
    "inner_result_code": "text",
    "inner_signatures": "array",
    # Soroban only.
    **_all("int64", "resource_fee instructions disk_read_bytes write_bytes"),
    "archived_entries": "array",
    **_all("xdr", "envelope_xdr result_xdr"),
}

# A column is null for the types of operation that have no such field. JSON is in the form of Horizon's API.
OPERATION = {
    "operation_type": "text",
    "type_number": "int64",
    **_account_columns("operation_source"),
    "is_successful": "boolean",  # the transaction
    **_all("text", "result_code inner_result_code"),
    **_account_columns("destination"),
    **asset_columns("asset"),
    # A merge's and a strict send's `amount`, and a strict receive's `source_amount`, need success.
    **_all("int64", "amount source_amount source_max destination_min"),
    **asset_columns("source_asset"),
    "path": "json",
    # Offers.
    **asset_columns("selling_asset"),
    **asset_columns("buying_asset"),
    **_all("int64", "offer_id price_n price_d"),
    # Accounts.
    "inflation_destination": "address",
    **_all("array", "set_flags set_flag_names clear_flags clear_flag_names"),
    **_all("int64", "master_weight low_threshold medium_threshold high_threshold signer_weight bump_to"),
    "signer_key": "address",
    **_all("string", "home_domain data_name"),
    "data_value": "hex",
    # Trust lines and clawbacks.
    "trustor": "address",
    **_all("int64", "trust_limit authorize"),
    **_account_columns("holder"),
    # Claimable balances.
    "claimants": "json",
    "claimant_count": "int64",
    "balance_id": "hex",
    "balance_address": "address",
    # Sponsorship. `sponsor` began the sponsoring that this operation ends.
    "sponsored_account": "address",
    **_account_columns("sponsor"),
    "revoked_type": "text",
    "revoked_account": "address",
    # Liquidity pools.
    "pool_id": "hash",
    "pool_address": "address",
    **_all("int64", "max_amount_a max_amount_b min_amount_a min_amount_b"),
    **_all("int64", "min_price_n min_price_d max_price_n max_price_d"),
    # Soroban. The parameters of a call start with its contract and function.
    "host_function": "text",
    **_all("address", "called_contract deployer"),
    "function_name": "string",
    "salt": "text",  # in decimal
    "parameters": "json",
    "parameters_xdr": "array",
    "asset_balance_changes": "json",
    "footprint_hashes": "array",
    "footprint_contract": "address",  # the first whose data may be written, or else read
    "extend_to": "int64",
}

# `item_index` counts an operation's payments. An inflation payout has no sender.
PAYMENT = {
    "operation_type": "text",
    "event_type": "text",  # of a call: transfer, mint, burn or clawback
    "operation_source": "address",
    **_all("address", "from_address from_muxed to_address to_muxed"),
    "from_muxed_id": "integer",
    "to_muxed_id": "string",  # as in a token's events: a number, or else text, or bytes in hex
    **asset_columns("asset"),
    "amount": "integer",
    # What the sender spent.
    **asset_columns("source_asset"),
    "source_amount": "integer",
    **_MEMO,
    "inner_hash": "hash",  # under a fee bump, the hash that the sender knows
    "transfers_before": "int64",  # the call's earlier events of the type `transfer`
}

SOURCES = [
    Source(
        "ledgers",
        "Every ledger's header, with its counts of transactions and operations.",
        genesis=2,
        pubnet_only=False,
        reads="ledgers",
        makes={"ledger": LEDGER},
    ),
    *(
        Source(
            f"{kind}s", description, genesis=2, pubnet_only=False, reads="transactions", makes={kind: made}
        )
        for kind, made, description in (
            ("transaction", TRANSACTION, "Every transaction, failed ones too."),
            ("operation", OPERATION, "Every operation, of failed transactions too."),
            ("payment", PAYMENT, "What payments, creations, merges, inflation and asset contracts deliver."),
        )
    ),
]
