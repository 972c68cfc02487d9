models:
  - name: int_completeness__anchors
    description: One row per run of ledgers whose hashes were compared with hashes from outside the lake.
  - name: int_completeness__ingest_log_faults
    description: One row per ledger on which the indexer's ingest log disagrees with the lake or has no row.
  - name: int_completeness__lake_faults
    description: One row per run of ledgers in which the lake cannot be relied on.
  - name: int_completeness__substrate_findings
    description: One row per lake fault and source that reads the faulty data.
