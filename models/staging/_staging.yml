models:
  - name: stg_completeness__ledgers
    description: One row per ledger header in the batch, with the span that it is in.
  - name: stg_completeness__transactions
    description: One row per transaction in the batch, whether it succeeded or failed.
  - name: stg_completeness__operations
    description: One row per successful operation in the batch that may have traded or that calls a contract.
  - name: stg_completeness__events
    description: One row per contract event in the batch.
  - name: stg_completeness__changed_keys
    description: One row per String key whose contract data an operation in the batch changed.
  - name: stg_completeness__census
    description: One row per ledger and lake table, with the rows that the ledger counted and those that are held.
  - name: stg_completeness__hashes
    description: One row per value that the chain commits to, beside the one recomputed from the staged bytes.
