models:
  - name: event_shapes
    description: One row per range, contract and shape of event, for every contract. No decoder takes part.
  - name: shape_matches
    description: One row per distinct shape that describes it, and one per source and role whose decoder matches it.
  - name: listed_contracts
    description: One row per contract and list that names it for a source, whether to admit or to exclude it.
  - name: announced_contracts
    description: One row per announcement of a child contract by a source's factory, anywhere in the lake.
  - name: source_contracts
    description: One row per source and contract that it owns. This is the gate.
  - name: early_events
    description: One row per batch, source and contract with events below the source's genesis.
  - name: recognition_findings
    description: >
      One row per unmatched shape on an owned contract, per contract active before genesis, and per source with no
      event in its whole history. It speaks for the decoders that ran, not for the indexer's own.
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
