models:
  - name: int_completeness__findings
    description: One row per finding of this run, with the ledger at which it pins its source.
  - name: int_completeness__target_totals
    description: One row per target, with the rows that were compared and left out on each side.
  - name: int_completeness__evidence
    description: One row per judged source, with the weakest level of evidence in its ledgers.
  - name: int_completeness__verdicts
    description: One row per source, with this run's watermarks and status.
  - name: int_completeness__explanations
    description: One row per source, with its verdict in plain words.
  - name: int_completeness__carried_findings
    description: One row per run and earlier finding that the run did not check, and so left open.

  - name: completeness_snapshots
    description: >
      One row per source: the latest verdict. A complete source has every row that the chain holds, with the right
      values in the compared columns, from its genesis to the tip. It says nothing of ledgers above the tip.
    data_tests:
      - stellar_completeness.has_key:
          name: snapshots_have_a_key
          arguments: {columns: [source]}
    columns: &snapshot_columns
      - &format_version
        name: format_version
        description: The version of the history format that this row was written in.
      - &run_id
        name: run_id
        description: The run's dbt invocation id. A run's snapshots and findings share it.
      - name: run_number
        description: The run's place in this history, from 1.
      - &source
        name: source
        description: The source's name, as `stellar-completeness sources` lists it.
      - name: status
        description: >
          `complete`; `incomplete` (there is a finding); `unverified` (no finding, and no proof either); or
          `not_applicable`.
      - name: complete
        description: All three claims hold from genesis to the tip.
      - name: lake_complete
        description: Substrate and recognition hold from genesis to the tip.
      - name: substrate_ok
        description: The lake holds every ledger, linked, and all rows of the tables that the source reads.
      - name: recognition_ok
        description: A decoder matches every shape on the source's contracts, and no other contract may be one of its pools.
      - name: projection_ok
        description: The served rows equal the re-derived rows in every sound ledger of the projected window.
      - name: genesis_ledger
        description: The first ledger that the verdict covers. That is the source's genesis, or `--from` if higher.
      - name: tip_ledger
        description: The last ledger that the verdict covers.
      - name: watermark_ledger
        description: The source is complete through this ledger. One below genesis if it is through none.
      - name: lake_watermark_ledger
        description: Substrate and recognition hold through this ledger.
      - name: coverage_pct
        description: (watermark - genesis) / (tip - genesis), a fraction from 0 to 1. It is 1 only when complete.
      - name: first_problem_ledger
        description: The ledger at which the first finding pins the source, or 0 if there is none.
      - name: projection_verified_from
        description: The first ledger of the projected window, or 0 if nothing served was compared.
      - name: is_full_history
        description: False if a setting raised the genesis above the catalogue's.
      - name: is_selected
        description: Whether the run was asked to judge this source. Only such sources can fail it.
      - name: finding_count
        description: The number of this source's findings.
      - name: expected_row_count
        description: The rows re-derived from the lake in the projected window, after the write filters.
      - name: served_row_count
        description: The served rows that they were compared with.
      - name: projection_reconciled_from
        description: The lowest ledger that this run compared itself. Always `projection_verified_from`.
      - name: projection_evidenced_at
        description: When the whole projected window was found clean. Null unless `projection_ok`.
      - name: evidence
        description: >
          The weakest level in the source's ledgers: `linked`, `counted`, `hashed` or `anchored`. Null if the chain
          is not even linked, or the source was not judged.
      - name: unproved_call_count
        description: Calls whose events a backfill may have rewritten and that could not be restored to their hash.
      - name: is_passing
        description: False if this source fails the build's gate, and makes `verify` exit 1.
      - name: accepted_finding_count
        description: The findings that an accepted-findings entry covers. They still count in everything but `is_passing`.
      - name: previous_watermark_ledger
        description: The watermark of the last run with the same network and genesis, and a served side if this has one.
      - name: previous_lake_watermark_ledger
        description: That run's lake watermark.
      - name: has_moved_back
        description: Either watermark is below that run's, and not merely because `--to` is lower.
      - name: detail
        description: In plain words, what the verdict rests on or what pins it, and what to do next.
      - name: tip_source
        description: "What set the tip: `to`, `lake`, `load`, `newest`, `census`, `cursor` or `served`."
      - name: lake
        description: The lake that was read.
      - name: served
        description: The served side that was read, or null.
      - name: network
        description: The network's name, or its passphrase.
      - name: layout
        description: The name of the layout by which the served side was read.
      - name: computed_at
        description: When the verdict was published.
      - name: expected_left_out_count
        description: The rows of the chain that the layout's write filters left out of the comparison.
      - name: served_left_out_count
        description: The served rows in the projected window that filters left out, or that are of other contracts.
      - name: ungated_event_count
        description: For a source of watched contracts, the events of other contracts that it could have decoded.
      - name: settle_count
        description: The newest ledgers that were left out, so that a live indexer can settle.
      - name: tip_close_time
        description: When the last ledger that was read closed, in seconds since 1970.
      - name: required_evidence
        description: The lowest level of evidence that passes this run, or null.
      - name: open_finding_count
        description: This run's findings, and those of earlier runs that no run has cleared.
      - name: is_followed
        description: Whether the run was one of `verify --follow`, of which only the latest are kept.
  - name: snapshot_history
    description: One row per run and source. Only old runs of `verify --follow` are ever removed.
    columns: *snapshot_columns

  - name: completeness_findings
    description: One row per finding behind the latest verdict, earliest first.
    columns: &finding_columns
      - *format_version
      - *run_id
      - &finding_number
        name: finding_number
        description: The finding's place in its run, from 1, in order of ledger.
      - *source
      - &claim
        name: claim
        description: "The claim that fails: `substrate`, `recognition` or `projection`."
      - &kind
        name: kind
        description: >
          `missing_ledger`, `conflicting_ledger`, `broken_link`, `census_mismatch`, `hash_mismatch`,
          `anchor_mismatch`, `unrecognized_shape`, `before_genesis`, `no_evidence`, `undecodable`, `missing_row`,
          `surplus_row`, `changed_row` or `unplaceable_row`.
      - &first_ledger
        name: first_ledger
        description: The first ledger at fault. Null for rows that name no ledger.
      - &last_ledger
        name: last_ledger
        description: The last ledger at fault.
      - &target
        name: target
        description: The served table, or lake table, at fault.
      - &tx_hash
        name: tx_hash
        description: The transaction, in hex.
      - &op_index
        name: op_index
        description: The operation's place in its transaction, from 0, as the chain counts.
      - &event_index
        name: event_index
        description: The event's place in its operation, from 0.
      - &contract_id
        name: contract_id
        description: The contract that emitted the event or was called.
      - &column_name
        name: column_name
        description: The served column of a `changed_row`.
      - &expected
        name: expected
        description: The value, count or hash that the chain, census or anchor calls for.
      - &served
        name: served
        description: The value, count or hash that was found instead.
      - &detail
        name: detail
        description: What is wrong, in one plain sentence.
      - &fault_count
        name: fault_count
        description: The rows, changed values or ledgers at fault. An accepted-findings entry limits the sum of this.
      - &accepted_reason
        name: accepted_reason
        description: The reason in the accepted-findings entry that covers this finding, or null.
      - &accepted_until
        name: accepted_until
        description: The last day, in UTC, on which that entry holds.
      - &row_key
        name: row_key
        description: The row at fault, by the served table's own key. Null for a finding about ledgers.
  - name: finding_history
    description: One row per run and finding. A run with no row in snapshot_history did not finish, and does not count.
    columns: *finding_columns
  - name: completeness_open_findings
    description: >
      One row per finding that no run has cleared: those of the latest verdict, and earlier ones in ledgers that it did
      not check.
    columns:
      - *run_id
      - name: found_in_run
        description: The `run_number` of the run that made the finding.
      - name: pinned_ledger
        description: The first ledger that the finding leaves unproved.
      - *source
      - *finding_number
      - *claim
      - *kind
      - *first_ledger
      - *last_ledger
      - *target
      - *tx_hash
      - *op_index
      - *event_index
      - *contract_id
      - *column_name
      - *expected
      - *served
      - *detail
      - *fault_count
      - *accepted_reason
      - *accepted_until
      - *row_key

  - name: completeness_scope
    description: >
      What the latest run covered: one row per target that it compared, and one per contract in a judged source's
      gate. Whatever is not listed here, the verdict says nothing about.
    columns:
      - *run_id
      - *source
      - name: subject
        description: "`table` or `contract`."
      - name: name
        description: The served table, or the contract id.
      - name: reason
        description: The layout entry that maps the table, or the contract's role and why it is in the gate.
      - name: compared_columns
        description: The served columns whose values were compared.
      - name: uncompared_columns
        description: The table's other columns.
      - name: compared_row_count
        description: The served rows that were compared.
      - name: served_filter
        description: The SQL that picks this source's rows out of the table.
      - name: served_filtered_count
        description: The table's rows in the scanned ledgers that this target left out, such as other sources' rows.
      - name: write_filter
        description: The SQL that says which decoded rows the indexer stores.
      - name: write_filtered_count
        description: The decoded rows that the write filter removed.

  - name: run_records
    description: >
      One row per run and fact that the run rested on. `stellar-completeness record` writes a run's rows to a file,
      and `rerun` checks them. A run with no row in snapshot_history did not finish, and does not count.
    columns:
      - *format_version
      - *run_id
      - name: subject
        description: "`setting`, `version`, `plugin`, `bounds`, `gate`, `reuse`, `backlog`, `findings`, or the input `lake` or `served`."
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
