sources:
  - name: lake
    description: >
      The chain, as the var `lake` names it: ledger files, a bucket, RPC, a lake that `load` wrote, or StellarIndex's
      tables. Each batch of it is read once, and the staging models show that one copy.
    schema: "{{ target.schema }}"
    tables:
      - {name: ledgers, identifier: stellar_lake_ledgers}
      - {name: transactions, identifier: stellar_lake_transactions}
      - {name: operations, identifier: stellar_lake_operations}
      - {name: operation_results, identifier: stellar_lake_operation_results}
      - {name: contract_events, identifier: stellar_lake_contract_events}
      - {name: ledger_entry_changes, identifier: stellar_lake_ledger_entry_changes}

  - name: served
    description: The indexer's data, as the var `served` names it. The layout says which tables play these parts.
    tables:
      - {name: tables, description: The tables whose rows are compared with the chain.}
      - {name: whole_tables, description: "The same tables before any filter, to count the rows that were left out."}
      - {name: registries, description: The indexer's own lists of pools.}
      - {name: cursor, description: How far the indexer says that it has come. It proves nothing.}
      - {name: ingest_log, description: The indexer's own census of each ledger.}
      - {name: feeds, description: Tables of off-chain prices.}
