unit_tests:
  - name: only_the_ends_of_a_linked_stretch_are_kept
    description: Ledger 14 is absent, 17 carries another hash, and a span ends at 18.
    model: int_completeness__headers
    given:
      - {input: ref('int_completeness__run'), rows: [{keeps_every_header: false, first_whole_ledger: 11}]}
      - input: ref('stg_completeness__ledgers')
        format: csv
        rows: |
          span_first,ledger_sequence,previous_hash,ledger_hash
          11,11,a,b
          11,12,b,c
          11,13,c,d
          11,15,d,f
          11,16,f,g
          11,17,x,h
          11,18,h,i
          19,19,i,j
    expect:
      format: csv
      rows: |
        ledger_sequence,is_linked_below,is_linked_above
        11,false,true
        13,true,false
        15,false,true
        16,true,false
        17,false,true
        18,true,false
        19,false,false

  - name: a_count_or_a_hash_that_differs_or_is_unknown_is_a_fault
    model: int_completeness__ledger_faults
    given:
      - input: ref('stg_completeness__ledgers')
        rows: [{span_first: 11, ledger_sequence: 11}, {span_first: 11, ledger_sequence: 12}]
      - input: ref('stg_completeness__census')
        format: csv
        rows: |
          ledger_sequence,lake_table,counted,held,is_conflicting,is_absent
          11,transactions,2,2,false,false
          11,contract_events,3,2,false,false
          12,operations,,1,false,false
          12,ledgers,,,true,false
          11,classic_events,,,false,true
          12,classic_events,,,false,true
      - input: ref('stg_completeness__hashes')
        format: csv
        rows: |
          ledger_sequence,subject,committed,recomputed
          11,header,a,a
          11,call,a,b
          12,results,a,
          12,rewritten_call,a,b
    expect:
      format: csv
      rows: |
        fault,first_ledger,last_ledger,affects
        census,11,11,events
        census,12,12,operations
        conflict,12,12,all
        absent,11,12,all
        hash,11,11,events
        hash,12,12,all
        unproved_call,12,12,events

  - name: a_row_of_a_stored_lake_counts_only_beside_the_row_that_it_belongs_to
    description: Ledger 12 has lost a transaction, whose operation then counts for nothing. Ledger 13 has lost a result.
    model: stg_completeness__census
    overrides:
      macros:
        plan: {lake: {is_staged_in_sql: true}}
        lake_copies:
          stellar_lake_operations: {table: operations, counted: operations, is_read: true}
          stellar_lake_operation_results: {table: operation_results, counted: results, is_read: true}
    given:
      - {input: ref('int_completeness__run'), rows: [{first_whole_ledger: 11}]}
      - {input: ref('int_completeness__batch'), rows: []}
      - {input: "source('lake', 'ledger_entry_changes')", format: sql, rows: select 1}
      - {input: "source('lake', 'contract_events')", format: sql, rows: select 11 as ledger_sequence}
      - input: source('lake', 'ledgers')
        format: sql
        rows: >
          select unnest([11, 12, 13]) as ledger_sequence, 1 as transaction_count, 1 as operation_count,
          0 as event_count, 0 as trade_count
      - input: source('lake', 'transactions')
        format: sql
        rows: select unnest([11, 13]) as ledger_sequence, 'a' as tx_hash, 1 as tx_key, true as is_successful
      - input: source('lake', 'operations')
        format: sql
        rows: >
          select unnest([11, 12, 13]) as ledger_sequence, 1 as tx_key, 0 as op_index, '' as operation_type,
          false as is_conflicting
      - input: source('lake', 'operation_results')
        format: sql
        rows: select unnest([11, 12]) as ledger_sequence, 1 as tx_key, 0 as op_index, false as is_conflicting
    expect:
      format: csv
      rows: |
        ledger_sequence,lake_table,counted,held
        11,operations,1,1
        11,operation_results,1,1
        12,operations,1,0
        12,operation_results,0,0
        13,operations,1,1
        13,operation_results,1,0

  - name: a_hole_a_lost_head_and_a_lost_tail_are_missing_ledgers
    model: int_completeness__lake_faults
    given:
      - &run {input: ref('int_completeness__run'), rows: [{first_ledger: 10, tip_ledger: 30, last_ledger: 30, ingest_log: log}]}
      - &staged {input: ref('int_completeness__staging'), rows: []}
      - &no_faults {input: ref('int_completeness__ledger_faults'), rows: []}
      - &no_log_faults {input: ref('int_completeness__ingest_log_faults'), rows: []}
      - &no_anchors {input: ref('int_completeness__anchors'), rows: []}
      - input: ref('int_completeness__headers')
        format: csv
        rows: |
          span_first,ledger_sequence,is_linked_below,is_linked_above
          10,12,false,true
          10,15,true,false
          20,21,false,true
          20,28,true,false
    expect:
      rows:
        - {kind: missing_ledger, first_ledger: 10, last_ledger: 11}
        - {kind: missing_ledger, first_ledger: 16, last_ledger: 20}
        - {kind: missing_ledger, first_ledger: 29, last_ledger: 30}

  - name: an_empty_lake_lacks_every_ledger
    model: int_completeness__lake_faults
    given: [*run, *staged, *no_faults, *no_log_faults, *no_anchors, {input: ref('int_completeness__headers'), rows: []}]
    expect:
      rows: [{kind: missing_ledger, first_ledger: 10, last_ledger: 30}]

  - name: a_seam_between_spans_is_checked_like_any_other_link
    model: int_completeness__lake_faults
    given:
      - *run
      - *staged
      - *no_faults
      - *no_log_faults
      - *no_anchors
      - input: ref('int_completeness__headers')
        format: csv
        rows: |
          span_first,ledger_sequence,previous_hash,ledger_hash,is_linked_below,is_linked_above
          10,10,a,b,false,true
          10,19,c,d,true,false
          20,20,d,e,false,true
          20,29,f,g,true,false
          30,30,x,h,false,false
    expect:
      rows: [{kind: broken_link, first_ledger: 30, last_ledger: 30, expected: g, served: x}]

  - name: miscounts_merge_into_ranges_and_a_conflict_explains_its_ledger
    model: int_completeness__lake_faults
    given:
      - *run
      - *staged
      - *no_anchors
      - &whole_chain
        input: ref('int_completeness__headers')
        rows:
          - {span_first: 10, ledger_sequence: 10, is_linked_below: false, is_linked_above: true}
          - {span_first: 10, ledger_sequence: 30, is_linked_below: true, is_linked_above: false}
      - input: ref('int_completeness__ledger_faults')
        format: csv
        rows: |
          span_first,fault,first_ledger,last_ledger,affects,lake_table,counted,held
          10,census,11,11,events,contract_events,3,2
          10,census,12,12,events,contract_events,4,0
          10,conflict,15,15,all,ledgers,,
          10,census,15,15,events,contract_events,1,0
          10,hash,15,15,all,,,
          10,hash,17,17,events,,,
          10,unproved_call,18,18,events,,,
          10,absent,19,19,all,classic_events,,
      - input: ref('int_completeness__ingest_log_faults')
        rows:
          - {ledger_sequence: 21, fault: hash}
          - {ledger_sequence: 23, fault: events, counted: 5, held: 4}
          - {ledger_sequence: 25, fault: absent}
    expect:
      format: csv
      rows: |
        kind,first_ledger,last_ledger,affects,target,expected,served
        census_mismatch,11,12,events,contract_events,7,2
        conflicting_ledger,15,15,all,ledgers,,
        hash_mismatch,17,17,events,,,
        conflicting_ledger,21,21,all,log,,
        census_mismatch,23,23,events,log,5,4
        census_mismatch,25,25,all,log,,

  - name: a_wrong_anchor_discredits_the_chain_as_far_as_the_nearest_right_ones
    model: int_completeness__lake_faults
    given:
      - *run
      - *staged
      - *no_faults
      - *no_log_faults
      - *whole_chain
      - input: ref('int_completeness__anchors')
        rows:
          - {first_ledger: 12, last_ledger: 14, is_match: true}
          - {first_ledger: 20, last_ledger: 20, is_match: false, origin: --trusted-hash, trusted_hash: a, lake_hash: b}
          - {first_ledger: 27, last_ledger: 27, is_match: true}
    expect:
      rows: [{kind: anchor_mismatch, first_ledger: 15, last_ledger: 26, expected: a, served: b}]

  - name: a_trusted_hash_is_compared_even_where_only_the_next_ledger_names_it
    model: int_completeness__anchors
    overrides:
      macros:
        told: select * from (values (11, 'b'), (12, 'x'), (19, 'e'), (25, 'z')) as given (ledger, hash)
    given:
      - *run
      - *staged
      - input: ref('int_completeness__headers')
        format: csv
        rows: |
          span_first,ledger_sequence,previous_hash,ledger_hash,is_linked_below,is_linked_above
          10,11,a,b,false,true
          10,12,b,c,true,false
          20,20,e,f,false,false
    expect:
      rows:
        - {first_ledger: 11, is_match: true, lake_hash: b}
        - {first_ledger: 12, is_match: false, lake_hash: c}
        - {first_ledger: 19, is_match: true, lake_hash: e}

  - name: the_ingest_log_must_agree_with_the_lake_and_have_a_row_for_each_ledger
    model: int_completeness__ingest_log_faults
    overrides:
      macros:
        served_readings:
          - part: ingest_log
            sql: select * from (values (11, 'a', 1), (12, 'x', 1), (13, 'c', 0)) as log (ledger_sequence, ledger_hash, event_count)
    given:
      - {input: ref('int_completeness__run'), rows: [{first_ledger: 10, tip_ledger: 30, has_hash_proof: false}]}
      - *staged
      - {input: "source('served', 'ingest_log')", format: sql, rows: select 1}
      - {input: ref('int_completeness__served_requests'), rows: [{part: ingest_log, first_place: 11, last_place: 14}]}
      - input: ref('int_completeness__headers')
        format: csv
        rows: |
          span_first,ledger_sequence,ledger_hash,event_count
          10,11,a,1
          10,12,b,1
          10,13,c,1
          10,14,d,1
          10,15,e,1
    expect:
      rows: [{ledger_sequence: 12, fault: hash}, {ledger_sequence: 13, fault: events}, {ledger_sequence: 14, fault: absent}]

  - name: a_lake_fault_pins_only_the_sources_that_read_it
    description: Below its genesis, a source reads only the ledgers in which its factory announced a contract.
    model: int_completeness__substrate_findings
    given:
      - *run
      - *staged
      - input: ref('int_completeness__scopes')
        format: csv
        rows: |
          source,is_judged,genesis_ledger,tip_ledger,reads_events,reads_operations
          sdex,true,20,30,false,true
          soroswap,true,20,30,true,false
          set_aside,false,20,30,true,true
      - input: ref('int_completeness__lake_faults')
        format: csv
        rows: |
          kind,first_ledger,last_ledger,affects
          hash_mismatch,11,11,events
          hash_mismatch,12,12,events
          missing_ledger,18,21,all
          census_mismatch,25,25,operations
          census_mismatch,29,35,events
          missing_ledger,31,40,all
      - {input: ref('int_completeness__announcements'), rows: [{span_first: 10, source: soroswap, ledger_sequence: 12}]}
    expect:
      format: csv
      rows: |
        source,kind,first_ledger,last_ledger
        sdex,missing_ledger,20,21
        sdex,census_mismatch,25,25
        soroswap,hash_mismatch,12,12
        soroswap,missing_ledger,20,21
        soroswap,census_mismatch,29,30
