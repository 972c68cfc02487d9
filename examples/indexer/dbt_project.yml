# An indexer's own dbt project, gated on completeness. In its CI: dbt deps && dbt build
name: indexer
profile: indexer

flags:
  send_anonymous_usage_stats: false

vars:
  completeness:
    lake: lake # the ledgers to test on, as files or from `stellar-completeness load`
    from_ledger: 64000000
    layout:
      tables:
        fills:
          model: fills
          source: sdex
          write_filter: base_amount > 0 and quote_amount > 0 and has_plain_codes
          key: [tx_hash, fill_number]
          columns:
            tx_hash: tx_hash
            fill_number: op_index * 1024 + item_index
            sold: base_amount
            bought: quote_amount

models:
  indexer:
    +materialized: table
  stellar_completeness:
    +schema: completeness
