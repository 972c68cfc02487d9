unit_tests:
  - name: a_source_owns_listed_announced_and_derived_contracts_unless_they_are_excluded
    description: What the chain announced outweighs what a registry says of a pool's tokens.
    model: int_completeness__owned_contracts
    given:
      - &run
        input: ref('int_completeness__run')
        rows: [{first_ledger: 10, first_whole_ledger: 10, tip_ledger: 30, seeks_pools: true, native_contract_id: LUMENS}]
      - {input: ref('int_completeness__scopes'), rows: [{source: dex, default_role: pool}]}
      - input: ref('int_completeness__listed_contracts')
        format: csv
        rows: |
          source,contract_id,role,tokens,precedence,is_excluded,is_factory
          dex,FACTORY,factory,,2,false,true
          dex,ANNOUNCED,pool,wrong,1,false,false
          dex,EXCLUDED,pool,,4,true,false
      - input: ref('int_completeness__announcements')
        format: csv
        rows: |
          span_first,source,contract_id,role,tokens,ledger_sequence
          10,dex,ANNOUNCED,pool,right,11
          10,dex,EXCLUDED,pool,,12
          40,dex,ABOVE_THE_TIP,pool,,41
      - input: ref('int_completeness__pool_sightings')
        rows:
          - {span_first: 10, source: dex, contract_id: DERIVED, factory_id: FACTORY, tokens: derived}
          - {span_first: 10, source: dex, contract_id: LOOK_ALIKE}
    expect:
      format: csv
      rows: |
        contract_id,role,tokens
        FACTORY,factory,
        ANNOUNCED,pool,right
        DERIVED,pool,derived

  - name: an_unknown_contract_that_acts_like_a_pool_limits_a_partial_history
    model: int_completeness__limits
    given:
      - *run
      - &staged {input: ref('int_completeness__staging'), rows: []}
      - &no_matches {input: ref('int_completeness__shape_matches'), rows: []}
      - &no_shapes {input: ref('int_completeness__shapes'), rows: []}
      - &no_faults {input: ref('int_completeness__ledger_faults'), rows: []}
      - {input: ref('int_completeness__owned_contracts'), rows: [{source: partial, contract_id: OWNED}]}
      - {input: ref('int_completeness__listed_contracts'), rows: [
          {source: partial, contract_id: EXCLUDED, is_excluded: true},
          {source: partial, contract_id: FACTORY, is_factory: true}, {source: whole, contract_id: FACTORY, is_factory: true}]}
      - input: ref('int_completeness__scopes')
        rows:
          - {source: partial, is_judged: true, is_full_history: false, genesis_ledger: 10}
          - {source: whole, is_judged: true, is_full_history: true, genesis_ledger: 10}
      - input: ref('int_completeness__pool_sightings')
        format: csv
        rows: |
          span_first,source,contract_id,shape,first_ledger,last_ledger
          10,partial,OWNED,swap,11,11
          10,partial,EXCLUDED,swap,12,12
          10,partial,UNKNOWN,swap,13,15
          10,whole,UNKNOWN,swap,13,15
    expect:
      rows: [{source: partial, cause: unknown_pool, contract_id: UNKNOWN, first_ledger: 13, last_ledger: 15}]

  - name: so_it_does_a_whole_history_in_which_lost_events_are_accepted
    model: int_completeness__limits
    given:
      - {input: ref('int_completeness__run'), rows: [{first_ledger: 10, tip_ledger: 30, excuses_lost_events: true}]}
      - *staged
      - *no_matches
      - *no_shapes
      - *no_faults
      - {input: ref('int_completeness__owned_contracts'), rows: []}
      - {input: ref('int_completeness__listed_contracts'), rows: [{source: whole, contract_id: FACTORY, is_factory: true}]}
      - input: ref('int_completeness__scopes')
        rows: [{source: whole, is_judged: true, is_full_history: true, genesis_ledger: 10}]
      - input: ref('int_completeness__pool_sightings')
        rows: [{span_first: 10, source: whole, contract_id: UNKNOWN, shape: swap, first_ledger: 13, last_ledger: 15}]
    expect:
      rows: [{source: whole, cause: unknown_pool}]

  - name: a_lake_that_was_made_without_something_limits_the_sources_that_need_it
    model: int_completeness__limits
    given:
      - *run
      - *staged
      - *no_matches
      - *no_shapes
      - {input: ref('int_completeness__pool_sightings'), rows: []}
      - &nothing_listed {input: ref('int_completeness__listed_contracts'), rows: []}
      - input: ref('int_completeness__owned_contracts')
        rows: [{source: tokens, contract_id: USDC}, {source: events, contract_id: LUMENS}]
      - input: ref('int_completeness__scopes')
        format: csv
        rows: |
          source,is_judged,genesis_ledger,reads_classic_operations,reads_classic_events,reads_fee_events,takes_all_contracts
          sdex,true,10,true,false,false,false
          tokens,true,10,false,true,false,false
          events,true,10,false,true,true,false
          soroswap,true,10,false,false,false,false
      - input: ref('int_completeness__ledger_faults')
        format: csv
        rows: |
          span_first,fault,lake_table,first_ledger,last_ledger
          10,absent,classic_transactions,11,11
          10,absent,classic_events,12,12
          10,absent,fee_events,13,13
    expect:
      format: csv
      rows: |
        source,cause
        sdex,classic_transactions
        tokens,classic_transactions
        tokens,classic_events
        events,classic_transactions
        events,classic_events
        events,fee_events

  - name: a_shape_on_an_owned_contract_must_match_a_decoder_of_its_role_and_not_precede_genesis
    model: int_completeness__recognition_findings
    given:
      - *run
      - *staged
      - *nothing_listed
      - &no_announcements {input: ref('int_completeness__announcements'), rows: []}
      - &sound_lake {input: ref('int_completeness__substrate_findings'), rows: []}
      - &one_source
        input: ref('int_completeness__scopes')
        rows: [{source: dex, is_judged: true, has_gate: true, genesis_ledger: 20, declared_genesis: 5, tip_ledger: 30}]
      - input: ref('int_completeness__owned_contracts')
        rows: [{source: dex, contract_id: POOL, role: pool}, {source: dex, contract_id: FACTORY, role: factory}]
      - input: ref('int_completeness__shape_matches')
        rows: [{topic_types: "15", topic_0: swap, topic_1: none, body_type: 17, source: dex, role: pool}]
      - input: ref('int_completeness__shapes')
        format: csv
        rows: |
          span_first,contract_id,origin,topic_types,topic_0,topic_1,body_type,first_ledger,last_ledger
          10,POOL,call,15,swap,none,17,12,13
          10,FACTORY,classic,15,transfer,none,10,14,14
          20,POOL,call,15,swap,none,17,21,21
          20,POOL,call,15,swap,none,10,22,23
          20,POOL,call,15,upgrade,none,17,24,24
          20,FACTORY,call,15,swap,none,17,25,25
          20,STRANGER,call,15,upgrade,none,17,26,26
    expect:
      format: csv
      rows: |
        kind,contract_id,first_ledger,last_ledger
        before_genesis,POOL,12,13
        unrecognized_shape,POOL,22,23
        unrecognized_shape,POOL,24,24
        unrecognized_shape,FACTORY,25,25

  - name: an_announcement_must_decode_and_agree_with_the_registry
    model: int_completeness__recognition_findings
    given:
      - *run
      - *staged
      - *one_source
      - *sound_lake
      - *no_matches
      - *no_shapes
      - &empty_gate {input: ref('int_completeness__owned_contracts'), rows: []}
      - input: ref('int_completeness__announcements')
        rows:
          - {span_first: 10, source: dex, ledger_sequence: 11, factory_id: FACTORY, problem: It has no pair.}
          - {span_first: 10, source: dex, ledger_sequence: 12, contract_id: RIGHT, tokens: "A,B"}
          - {span_first: 10, source: dex, ledger_sequence: 13, contract_id: SWAPPED, tokens: "A,B"}
      - input: ref('int_completeness__listed_contracts')
        rows:
          - {source: dex, contract_id: RIGHT, tokens: "A,B", is_excluded: false}
          - {source: dex, contract_id: SWAPPED, tokens: "B,A", is_excluded: false}
    expect:
      rows:
        - {kind: undecodable, first_ledger: 11, contract_id: FACTORY}
        - {kind: changed_row, first_ledger: 13, contract_id: SWAPPED}

  - name: a_whole_history_with_no_event_is_no_evidence
    description: A quiet part of a history is no finding, and neither is silence in a lake that has lost ledgers.
    model: int_completeness__recognition_findings
    given:
      - *run
      - *staged
      - *nothing_listed
      - *no_announcements
      - *no_matches
      - *no_shapes
      - *empty_gate
      - {input: ref('int_completeness__substrate_findings'), rows: [{source: lost}]}
      - input: ref('int_completeness__scopes')
        format: csv
        rows: |
          source,is_judged,has_gate,declared_genesis,genesis_ledger,tip_ledger
          silent,true,true,10,10,30
          quiet,true,true,5,10,30
          lost,true,true,10,10,30
    expect:
      rows: [{source: silent, kind: no_evidence, first_ledger: 10, last_ledger: 30}]
