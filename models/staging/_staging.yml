models:
  - name: ledger_witnesses
    description: >
      One row per witness of how far the chain has come: the lake, the range that `load` recorded, the ingest log,
      the ingest cursor, and each served target. A witness can only raise the tip. It proves nothing.
  - name: completeness_run
    description: One row. The lake and served side that this run reads, its tip, and where each scan starts.
  - name: source_scopes
    description: >
      One row per source in the catalogue, with its genesis and projected window, or the reason why this run sets
      it aside. Scope comes from settings, never from the lowest row found.
  - name: ledger_ranges
    description: >
      One row per range of ledgers in which the lake holds any. Its key changes whenever the stored data may have,
      which decides what later models may reuse.
