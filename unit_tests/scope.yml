unit_tests:
  - name: the_tip_is_the_highest_ledger_that_any_witness_has_seen
    description: Served rows far beyond the lake, as after a test-net reset, are not left to settle.
    model: int_completeness__run
    overrides: &no_bounds_given
      macros:
        told: >
          select null::bigint as given_to_ledger, null::bigint as given_from_ledger, null::bigint as last_count,
          null::bigint as given_settle_count, false as ends_with_lake, false as is_following, 'served' as served,
          100 as lowest_genesis, null::bigint as lowest_gated_genesis, 2 as first_soroban_ledger, 1000 as range_size,
          false as is_remote, false as has_factories, false as has_raised_genesis, 0 as highest_trusted_ledger,
          false as excuses_lost_events, null::bigint as lowest_trusted_ledger
    given:
      - &no_secret {input: ref('int_completeness__secret'), rows: []}
      - input: ref('int_completeness__witnesses')
        rows:
          - {witness: lake, last_ledger: 500}
          - {witness: served, last_ledger: 551}
    expect:
      rows: [{tip_ledger: 551, tip_source: served, settle_count: 0, first_whole_ledger: 100, first_ledger: 99}]

  - name: a_lake_is_not_the_only_witness_of_its_own_end
    model: int_completeness__run
    overrides: *no_bounds_given
    given:
      - *no_secret
      - {input: ref('int_completeness__witnesses'), rows: [{witness: lake, last_ledger: 500}]}
    expect:
      rows: [{tip_ledger: null, lake_ledger: 500}]

  - name: a_cursor_leaves_a_hundred_ledgers_to_settle
    model: int_completeness__run
    overrides: *no_bounds_given
    given:
      - *no_secret
      - input: ref('int_completeness__witnesses')
        rows:
          - {witness: lake, last_ledger: 500}
          - {witness: cursor, last_ledger: 510}
    expect:
      rows: [{tip_ledger: 410, tip_source: cursor, settle_count: 100}]

  - name: served_rows_just_ahead_of_the_lake_are_left_to_settle
    model: int_completeness__run
    overrides: *no_bounds_given
    given:
      - *no_secret
      - input: ref('int_completeness__witnesses')
        rows:
          - {witness: lake, last_ledger: 500}
          - {witness: served, last_ledger: 550}
    expect:
      rows: [{tip_ledger: 500, settle_count: 50}]

  - name: a_given_tip_ends_the_window_and_trusted_hashes_on_either_side_are_reached
    model: int_completeness__run
    overrides:
      macros:
        told: >
          select 400 as given_to_ledger, null::bigint as given_from_ledger, 10 as last_count,
          null::bigint as given_settle_count, false as ends_with_lake, false as is_following, 'served' as served,
          100 as lowest_genesis, null::bigint as lowest_gated_genesis, 2 as first_soroban_ledger, 1000 as range_size,
          false as is_remote, false as has_factories, false as has_raised_genesis, 450 as highest_trusted_ledger,
          false as excuses_lost_events, 300 as lowest_trusted_ledger
    given:
      - *no_secret
      - {input: ref('int_completeness__witnesses'), rows: [{witness: cursor, last_ledger: 900}]}
    expect:
      rows: [{tip_ledger: 400, tip_source: to, settle_count: 0, from_ledger: 391, first_ledger: 300, last_ledger: 450}]

  - name: a_source_is_judged_from_its_declared_genesis_or_set_aside_with_a_cause
    model: int_completeness__scopes
    overrides:
      macros:
        told: >
          select
            *, declared_genesis as catalogue_genesis, 0 as declared_projected_from,
            source = 'foreign' as is_of_other_network, source like '%unwatched' as lacks_contracts,
            source like 'named%' as is_named, source <> 'unmapped' as is_mapped, source <> 'other' as is_selected,
            case when source = 'lacking' then 'operations' end as lake_lacks,
            case when source = 'tableless' then 'trades' end as absent_tables, true as is_compiled
          from (
            values ('old', 10), ('young', 150), ('unborn', 201), ('foreign', 10), ('unwatched', 10),
            ('named_unwatched', 10), ('unmapped', 10), ('other', 10), ('lacking', 10), ('tableless', 10)
          ) as given (source, declared_genesis)
    given:
      - input: ref('int_completeness__run')
        rows: [{from_ledger: 100, given_to_ledger: 200, tip_ledger: 200, served: served}]
    expect:
      format: csv
      rows: |
        source,genesis_ledger,is_full_history,is_judged,set_aside_status,set_aside_cause
        old,100,false,true,,
        young,150,true,true,,
        unborn,201,true,false,not_applicable,above_to
        foreign,100,false,false,not_applicable,other_network
        unwatched,100,false,false,not_applicable,no_contracts
        named_unwatched,100,false,false,unverified,no_contracts
        unmapped,100,false,false,unverified,unmapped
        other,100,false,false,unverified,not_selected
        lacking,100,false,false,unverified,lake_lacks
        tableless,100,false,false,unverified,absent_table
