# Hubble's BigQuery tables, exported to files or copied to a database.
name: hubble
revision: stellar-etl 0151a14

tables:
  history_trades:
    source: sdex
    rows: trade
    operation_id: history_operation_id
    key: [history_operation_id, order]
    columns:
      history_operation_id: &operation_id ledger_sequence * 4294967296 + (tx_index + 1) * 4096 + op_index + 1
      order: {served: '"order"', expected: item_index}
      ledger_closed_at: closed_at
      trade_type: {expected: "case when is_pool = 'true' then 2 else 1 end", type: integer}
      selling_asset:
        served: case when selling_asset_type = 'native' then 'native' else selling_asset_code || '-' || selling_asset_issuer end
        expected: base_asset
      buying_asset:
        served: case when buying_asset_type = 'native' then 'native' else buying_asset_code || '-' || buying_asset_issuer end
        expected: quote_asset
      # Whole units as floats. Each must be the very float nearest to the true amount.
      selling_amount: {expected: base_amount, type: float, decimals: 7}
      buying_amount: {expected: quote_amount, type: float, decimals: 7}
      selling_account_address: case when is_pool = 'false' then maker end
      selling_liquidity_pool_id: case when is_pool = 'true' then maker end
      buying_account_address: operation_source
      selling_offer_id: offer_id
      # A buyer who leaves no offer on the book gets the operation's id plus 2^62.
      buying_offer_id: coalesce(taker_offer_id, 4611686018427387904 + ledger_sequence * 4294967296 + (tx_index + 1) * 4096 + op_index + 1)
    place: {op_index: history_operation_id % 4096 - 1}
    not_compared:
      [price_n, price_d, seller_is_exact, liquidity_pool_fee, rounding_slippage, selling_asset_id, buying_asset_id, selling_liquidity_pool_id_strkey]

  # The table has no event index, so one contract's events in an operation are compared as a multiset.
  history_contract_events:
    source: contract_events
    rows: event
    # Fee events and diagnostic copies belong to no operation. The host's own events, of type 0, and
    # events with no topic are in no source.
    filter: operation_id is not null and coalesce(type <> '0', true) and coalesce(cast(topics as text) <> '[]', true)
    gated_by: contract_id
    ledger: ledger_sequence
    key: [transaction_hash, operation_id, contract_id]
    columns:
      transaction_hash: tx_hash
      operation_id: *operation_id
      closed_at: closed_at
      contract_id: contract_id
      topics: topics
      # A JSON string, which some exports leave quoted.
      data: {served: "replace(cast(data as text), '\"', '')", expected: value}
    place: {op_index: operation_id % 4096 - 1}
    not_compared: [topics_decoded, data_decoded, contract_event_xdr, transaction_id, successful, in_successful_contract_call, type_string]
