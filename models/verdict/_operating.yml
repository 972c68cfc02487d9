models:
  - name: run_records
    description: >
      One row per run and fact that the run rested on. `stellar-completeness record` writes a run's rows to a file,
      and `rerun` checks them. A run with no row in snapshot_history did not finish, and does not count.
    columns:
      - name: format_version
        description: The version of the history format that this row was written in.
      - &run_id
        name: run_id
        description: The run's dbt invocation id.
      - name: subject
        description: "`setting`, `version`, `bounds`, `gate`, `reuse`, `backlog`, `findings`, or the input `lake` or `served`."
      - name: name
        description: The setting, package, source, contract, model or input that the fact is about.
      - name: first_ledger
        description: The first ledger of the bounds or range.
      - name: last_ledger
        description: The last ledger of the bounds or range.
      - name: fact
        description: The value, as text. For an input or findings, a fingerprint of what the run saw in that range.

  - name: completeness_repairs
    description: >
      One row per ledger range to repair after the latest verdict. Findings that overlap or adjoin are merged. A
      re-ingested ledger may turn out to need re-projecting too, which the next run shows.
    columns:
      - *run_id
      - name: action
        description: "`reingest`, `reproject`, `update_decoder`, `review_scope` or `place_rows`."
      - name: source
        description: The source to repair. Null for the lake, which all sources share.
      - name: target
        description: The served table to repair, if the action has one.
      - name: first_ledger
        description: The first ledger to repair. Null for rows that name no ledger.
      - name: last_ledger
        description: The last ledger to repair.
      - name: ledger_count
        description: The number of ledgers in the range.
