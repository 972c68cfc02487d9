tables:
  rozo_events:
    source: bridge
    filter: event_type = 'payment'
    key: [tx_hash, event_index]
    columns: {tx_hash: tx_hash, event_index: event_index, from_addr: payer, amount: amount, memo: memo}
