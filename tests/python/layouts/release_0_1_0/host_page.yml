tables:
  fills:
    model: fills
    source: sdex
    columns: {tx_hash: tx_hash, sold: base_amount, bought: quote_amount}
