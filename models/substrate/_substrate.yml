models:
  - name: copied_ledgers
    description: >
      One row per lake table and ledger that holds a row more than once. Copies alone are no fault. Latest versions
      that disagree are.
  - name: chain_edges
    description: >
      One row per ledger that starts or ends a linked stretch of the chain. It shows that the hash columns agree
      within each stretch, not that they are the hashes of anything.
  - name: census_faults
    description: >
      One row per ledger and lake table whose rows differ in number from the census, and per range whose meta
      cannot speak for classic operations. No row means that the counts agree, not that the contents do.
  - name: ingest_log_faults
    description: >
      One row per ledger on which the indexer's ingest log disagrees with the lake, or has no row inside its span.
      Empty where the served side has no such log.
  - name: lake_faults
    description: One row per run of ledgers in which the lake cannot be relied on, with the sources that it affects.
  - name: substrate_findings
    description: One row per lake fault and judged source that it affects, cut to that source's ledgers.
