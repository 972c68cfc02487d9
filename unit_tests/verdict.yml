unit_tests:
  - name: a_finding_pins_its_own_ledger_or_else_the_genesis
    model: int_completeness__findings
    overrides: &acceptances
      macros:
        told: >
          select * from (
            values (1, 'known', 'missing_row', 'trades', 11, 15, 2, 'Lost.', '2099-01-01'),
            (2, 'known', 'surplus_row', 'trades', 11, 15, 1, 'Doubled.', '2099-01-01'),
            (3, 'known', 'changed_row', 'trades', 11, 15, 9, 'Rounded.', '2099-01-01')
          ) as given (entry_number, source, kind, target, first_ledger, last_ledger, allowed_count, reason, expires)
    given:
      - &judged
        input: ref('int_completeness__scopes')
        rows: [{source: dex, is_judged: true, genesis_ledger: 10}, {source: known, is_judged: true, genesis_ledger: 10}]
      - &no_limits {input: ref('int_completeness__limits'), rows: []}
      - input: ref('int_completeness__substrate_findings')
        rows: [{source: dex, claim: substrate, kind: missing_ledger, first_ledger: 20, last_ledger: 24}]
      - input: ref('int_completeness__recognition_findings')
        rows: [{source: dex, claim: recognition, kind: before_genesis, first_ledger: 3, last_ledger: 4}]
      - input: ref('int_completeness__projection_findings')
        rows: [{source: dex, claim: projection, kind: unplaceable_row, served: "2"}]
    expect:
      format: csv
      rows: |
        finding_number,kind,pinned_ledger,fault_count
        1,before_genesis,10,1
        2,unplaceable_row,10,2
        3,missing_ledger,20,5

  - name: a_run_that_cannot_see_all_events_calls_no_unknown_row_surplus
    model: int_completeness__findings
    overrides: *acceptances
    given:
      - *judged
      - &sound_lake {input: ref('int_completeness__substrate_findings'), rows: []}
      - {input: ref('int_completeness__limits'), rows: [{source: dex, first_ledger: 11, last_ledger: 15}]}
      - {input: ref('int_completeness__recognition_findings'), rows: [{source: dex, kind: no_evidence}]}
      - input: ref('int_completeness__projection_findings')
        format: csv
        rows: |
          source,kind,first_ledger,last_ledger,row_key,expected,served
          dex,surplus_row,11,11,unknown,0,1
          dex,surplus_row,12,12,doubled,1,2
          dex,missing_row,13,13,lost,1,0
          dex,surplus_row,16,16,later,0,1
    expect:
      rows: [{row_key: doubled}, {row_key: lost}, {row_key: later}]

  - name: an_entry_accepts_findings_in_its_range_up_to_its_count
    description: Totals of two sides that both have rows could hide anything, so nothing accepts them.
    model: int_completeness__findings
    overrides: *acceptances
    given:
      - *judged
      - *no_limits
      - *sound_lake
      - {input: ref('int_completeness__recognition_findings'), rows: []}
      - input: ref('int_completeness__projection_findings')
        format: csv
        rows: |
          source,claim,target,kind,first_ledger,last_ledger,row_key,expected,served
          known,projection,trades,missing_row,11,11,a,2,0
          known,projection,trades,surplus_row,12,12,b,0,1
          known,projection,trades,surplus_row,13,13,c,0,1
          known,projection,trades,changed_row,14,14,,1,1
          known,projection,trades,missing_row,16,16,d,1,0
    expect:
      format: csv
      rows: |
        first_ledger,accepted_reason
        11,Lost.
        12,
        13,
        14,
        16,

  - name: evidence_is_the_weakest_level_in_a_sources_ledgers
    model: int_completeness__evidence
    given:
      - &run
        input: ref('int_completeness__run')
        rows: [{first_ledger: 10, first_whole_ledger: 10, tip_ledger: 30, last_ledger: 40, has_hash_proof: true}]
      - &staged {input: ref('int_completeness__staging'), rows: []}
      - &empty_gate {input: ref('int_completeness__owned_contracts'), rows: []}
      - &no_shapes {input: ref('int_completeness__shapes'), rows: []}
      - &no_announcements {input: ref('int_completeness__announcements'), rows: []}
      - {input: ref('int_completeness__lake_faults'), rows: []}
      - &anchor {input: ref('int_completeness__anchors'), rows: [{first_ledger: 40, last_ledger: 40, is_match: true}]}
      - {input: ref('int_completeness__ledger_faults'), rows: [{span_first: 10, fault: unproved_call, first_ledger: 12}]}
      - input: ref('int_completeness__scopes')
        rows:
          - {source: holed, is_judged: true}
          - {source: miscounted, is_judged: true}
          - {source: forged, is_judged: true}
          - {source: backfilled, is_judged: true, reads_events: true, genesis_ledger: 10}
          - {source: of_tokens, is_judged: true, reads_classic_events: true, takes_all_contracts: true}
          - {source: other_chain, is_judged: true}
          - {source: sound, is_judged: true}
      - input: ref('int_completeness__substrate_findings')
        rows:
          - {source: holed, kind: missing_ledger}
          - {source: miscounted, kind: census_mismatch}
          - {source: forged, kind: hash_mismatch}
          - {source: other_chain, kind: anchor_mismatch}
    expect:
      format: csv
      rows: |
        source,evidence
        holed,
        miscounted,linked
        forged,counted
        backfilled,counted
        of_tokens,counted
        other_chain,hashed
        sound,anchored

  - name: an_anchor_above_a_hole_does_not_vouch_for_the_tip
    model: int_completeness__evidence
    given:
      - *run
      - *staged
      - *empty_gate
      - *no_shapes
      - *no_announcements
      - *anchor
      - *sound_lake
      - {input: ref('int_completeness__ledger_faults'), rows: []}
      - {input: ref('int_completeness__scopes'), rows: [{source: sound, is_judged: true}]}
      - input: ref('int_completeness__lake_faults')
        rows: [{kind: missing_ledger, affects: all, first_ledger: 35, last_ledger: 35}]
    expect:
      rows: [{source: sound, evidence: hashed}]

  - name: the_first_failing_ledger_pins_the_watermark_just_below_it
    description: A projection finding leaves the lake complete. A limit pins both watermarks, and is no finding.
    model: int_completeness__verdicts
    given:
      - {input: ref('int_completeness__run'), rows: [{served: served, excuses_accepted: false}]}
      - &no_evidence {input: ref('int_completeness__evidence'), rows: []}
      - &no_counts {input: ref('int_completeness__table_counts'), rows: []}
      - &five_sources
        input: ref('int_completeness__scopes')
        format: csv
        rows: |
          source,is_judged,is_selected,genesis_ledger,projected_from_ledger,tip_ledger
          whole,true,true,100,100,200
          lost_row,true,true,100,100,200
          holed,true,true,100,100,200
          unknown_event,true,true,100,100,200
          unsure,true,true,100,100,200
      - &all_compared
        input: ref('int_completeness__target_totals')
        rows: [{source: whole}, {source: lost_row}, {source: holed}, {source: unknown_event}, {source: unsure}]
      - &one_limit {input: ref('int_completeness__limits'), rows: [{source: unsure, first_ledger: 176}]}
      - input: ref('int_completeness__findings')
        rows:
          - {source: lost_row, claim: projection, pinned_ledger: 151, accepted_reason: Known.}
          - {source: holed, claim: substrate, pinned_ledger: 126}
          - {source: holed, claim: projection, pinned_ledger: 111}
          - {source: unknown_event, claim: recognition, pinned_ledger: 100}
    expect:
      format: csv
      rows: |
        source,status,watermark_ledger,lake_watermark_ledger,coverage_pct,complete,lake_complete,is_passing
        whole,complete,200,200,1,true,true,true
        lost_row,incomplete,150,200,0.5,false,true,false
        holed,incomplete,110,125,0.1,false,false,false
        unknown_event,incomplete,99,99,0,false,false,false
        unsure,unverified,175,175,0.75,false,false,false

  - name: with_no_served_side_a_whole_lake_passes_on_enough_evidence_and_is_never_complete
    model: int_completeness__verdicts
    given:
      - {input: ref('int_completeness__run'), rows: [{excuses_accepted: false, required_evidence: "hashed,anchored"}]}
      - *no_counts
      - *five_sources
      - *one_limit
      - &none_compared {input: ref('int_completeness__target_totals'), rows: []}
      - {input: ref('int_completeness__findings'), rows: [{source: holed, claim: substrate, pinned_ledger: 126}]}
      - input: ref('int_completeness__evidence')
        rows: [{source: whole, evidence: hashed}, {source: lost_row, evidence: counted}, {source: unsure, evidence: anchored}]
    expect:
      format: csv
      rows: |
        source,status,watermark_ledger,lake_complete,is_passing
        whole,unverified,99,true,true
        lost_row,unverified,99,true,false
        holed,incomplete,99,false,false
        unknown_event,unverified,99,true,false
        unsure,unverified,99,false,false

  - name: accepted_findings_excuse_a_source_only_if_nothing_else_is_wrong
    model: int_completeness__verdicts
    given:
      - {input: ref('int_completeness__run'), rows: [{served: served, excuses_accepted: true}]}
      - *no_evidence
      - *no_counts
      - *five_sources
      - *all_compared
      - *one_limit
      - input: ref('int_completeness__findings')
        rows:
          - {source: lost_row, claim: projection, pinned_ledger: 151, accepted_reason: Known.}
          - {source: holed, claim: substrate, pinned_ledger: 126, accepted_reason: Known.}
          - {source: holed, claim: projection, pinned_ledger: 131}
          - {source: unsure, claim: projection, pinned_ledger: 151, accepted_reason: Known.}
    expect:
      format: csv
      rows: |
        source,status,watermark_ledger,is_passing
        whole,complete,200,true
        unknown_event,complete,200,true
        lost_row,incomplete,150,true
        holed,incomplete,125,false
        unsure,incomplete,150,false

  - name: a_source_that_was_not_checked_is_listed_and_never_complete
    model: int_completeness__verdicts
    given:
      - {input: ref('int_completeness__run'), rows: [{served: served, excuses_accepted: false}]}
      - *no_evidence
      - *no_limits
      - {input: ref('int_completeness__findings'), rows: []}
      - {input: ref('int_completeness__target_totals'), rows: [{source: projected_later}]}
      - {input: ref('int_completeness__table_counts'), rows: [{named_source: no_decoder, row_count: 3}]}
      - input: ref('int_completeness__scopes')
        format: csv
        rows: |
          source,is_judged,is_selected,set_aside_status,genesis_ledger,projected_from_ledger,tip_ledger
          foreign,false,true,not_applicable,100,100,200
          tableless,false,true,unverified,100,100,200
          not_selected,false,false,unverified,100,100,200
          projected_later,true,true,,100,201,200
    expect:
      format: csv
      rows: |
        source,status,complete,coverage_pct,is_passing
        foreign,not_applicable,false,0,true
        tableless,unverified,false,0,false
        not_selected,unverified,false,0,true
        projected_later,unverified,false,0,false
        no_decoder,unverified,false,0,true

  - name: a_finding_stays_open_until_a_run_checks_its_ledgers_in_the_same_way
    description: This run covers 20 to 30, compares only the table trades, proves no hashes, and lacks a ledger of `holed`.
    model: int_completeness__carried_findings
    overrides:
      macros:
        earlier: null
        open_findings: >
          select
            *, 1 as found_in_run, first_ledger as pinned_ledger, 'Ledger 30 is wrong.' as detail, null as tx_hash, null as op_index,
            null as event_index, null as expected, null as served,
            case finding_number when 1 then 'sold' when 11 then 'bought' end as column_name,
            case finding_number when 2 then 'OWNED' when 9 then 'UNWATCHED' when 10 then 'EXCLUDED' end as contract_id,
            null as row_key, 1 as fault_count, null as accepted_reason, null as accepted_until
          from (
            values (1, 'dex', 'projection', 'missing_row', 'trades', 25, 25), (2, 'dex', 'projection', 'missing_row', 'trades', 15, 35),
            (3, 'dex', 'projection', 'missing_row', 'pools', 25, 25), (4, 'dex', 'substrate', 'hash_mismatch', null, 25, 25),
            (5, 'dex', 'substrate', 'missing_ledger', null, 25, 25), (6, 'other', 'substrate', 'missing_ledger', null, 25, 25),
            (7, 'holed', 'projection', 'missing_row', 'trades', 28, 28), (8, 'dex', 'substrate', 'anchor_mismatch', null, 20, 30),
            (9, 'dex', 'projection', 'missing_row', 'trades', 25, 25), (10, 'dex', 'projection', 'missing_row', 'trades', 25, 25),
            (11, 'dex', 'projection', 'changed_row', 'trades', 25, 25)
          ) as given (finding_number, source, claim, kind, target, first_ledger, last_ledger)
    given:
      - *no_limits
      - {input: ref('int_completeness__run'), rows: [{has_hash_proof: false, clears_open_findings: false}]}
      - {input: ref('int_completeness__anchors'), rows: [{last_ledger: 22}]}
      - {input: ref('int_completeness__owned_contracts'), rows: [{source: dex, contract_id: OWNED}]}
      - {input: ref('int_completeness__listed_contracts'), rows: [{source: dex, contract_id: EXCLUDED, is_excluded: true}]}
      - input: ref('int_completeness__scopes')
        rows: [{source: dex, is_judged: true, has_gate: true, genesis_ledger: 20, tip_ledger: 30}]
      - input: ref('int_completeness__targets')
        rows:
          - {source: dex, served_table: trades, first_ledger: 20, last_ledger: 30, compared_columns: 'id, sold'}
          - {source: holed, served_table: trades, first_ledger: 20, last_ledger: 30}
      - input: ref('int_completeness__findings')
        rows: [{source: holed, claim: substrate, kind: missing_ledger, first_ledger: 28, last_ledger: 28, detail: Lost.}]
    expect:
      format: csv
      rows: |
        finding_number,first_ledger,last_ledger
        2,15,19
        2,31,35
        3,25,25
        4,25,25
        6,25,25
        7,28,28
        8,20,30
        9,25,25
        11,25,25

  - name: a_watermark_moves_back_unless_it_stops_at_a_lower_tip_that_was_asked_for
    model: snapshot_history
    overrides:
      macros:
        earlier_verdicts: >
          select
            unnest(['damaged', 'narrowed', 'other_genesis']) as source, 4 as run_number, 'complete' as status,
            true as is_selected, 'pubnet' as network, 'served' as served, 100 as genesis_ledger,
            300 as watermark_ledger, 300 as lake_watermark_ledger
    given:
      - {input: ref('int_completeness__run'), rows: [{network: pubnet, served: served, given_to_ledger: 200}]}
      - *staged
      - {input: ref('int_completeness__headers'), rows: []}
      - {input: ref('int_completeness__explanations'), rows: []}
      - {input: ref('int_completeness__carried_findings'), rows: []}
      - {input: ref('finding_history'), rows: []}
      - {input: ref('completeness_scope'), rows: []}
      - {input: ref('run_records'), rows: []}
      - input: ref('int_completeness__verdicts')
        format: csv
        rows: |
          source,status,is_selected,genesis_ledger,watermark_ledger,lake_watermark_ledger
          damaged,incomplete,true,100,150,200
          narrowed,complete,true,100,200,200
          other_genesis,incomplete,true,120,150,200
    expect:
      format: csv
      rows: |
        source,run_number,previous_watermark_ledger,has_moved_back
        damaged,5,300,true
        narrowed,5,300,false
        other_genesis,5,,false

  - name: findings_merge_into_the_fewest_repairs_that_touch_no_sound_ledger
    model: completeness_repairs
    given:
      - {input: ref('snapshot_history'), rows: [{run_id: old, run_number: 1}, {run_id: new, run_number: 2}]}
      - input: ref('finding_history')
        format: csv
        rows: |
          run_id,source,claim,kind,target,first_ledger,last_ledger
          old,dex,projection,missing_row,trades,5,5
          new,dex,projection,missing_row,trades,11,12
          new,dex,projection,changed_row,trades,13,13
          new,dex,projection,missing_row,trades,15,15
          new,dex,substrate,missing_ledger,,20,22
          new,other,substrate,missing_ledger,,21,23
    expect:
      format: csv
      rows: |
        action,source,first_ledger,last_ledger
        reproject,dex,11,13
        reproject,dex,15,15
        reingest,,20,23
