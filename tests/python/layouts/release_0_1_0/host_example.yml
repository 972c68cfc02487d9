tables:
  fills:
    model: fills
    source: sdex
    write_filter: base_amount > 0 and quote_amount > 0 and has_plain_codes = 'true'
    key: [tx_hash, fill_number]
    columns:
      tx_hash: tx_hash
      fill_number: op_index * 1024 + item_index
      sold: base_amount
      bought: quote_amount
