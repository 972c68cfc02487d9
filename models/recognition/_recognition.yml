models:
  - name: int_completeness__owned_contracts
    description: One row per source and contract that it owns, with the reason.
  - name: int_completeness__shape_matches
    description: One row per distinct shape that describes it, and one per source and role whose decoder matches it.
  - name: int_completeness__limits
    description: One row per source and stretch of ledgers that this run cannot prove complete, with the cause.
  - name: int_completeness__recognition_findings
    description: One row per unmatched shape, lost or contradicted announcement, early contract, or source with no event.

  - name: completeness_backlog
    description: >
      One row per contract that no source owns and shape that no protocol's decoder matches, in the latest run.
      It pins no source.
    columns:
      - name: run_id
        description: The run that made this row.
      - name: contract_id
        description: The contract that emits the shape.
      - name: shape
        description: The types of the topics and body, with the text of the first topics.
      - name: first_ledger
        description: The first scanned ledger with such an event.
      - name: last_ledger
        description: The last scanned ledger with such an event.
      - name: event_count
        description: How many such events there are.
