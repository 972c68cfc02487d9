revision: my-indexer 1.4
tables:
  fills:
    source: sdex
    ledger: ledger_number
    write_filter: base_amount > 0 and quote_amount > 0
    key: [tx, op, fill]
    columns:
      tx: tx_hash
      op: op_index
      fill: item_index
      sold: base_amount
      bought: quote_amount
      pair: base_asset || '/' || quote_asset
