# In a row's text, \x1f ends each value and \x1e ends the key.
unit_tests:
  - name: a_sound_ledger_differs_if_its_count_or_its_digest_does
    description: >
      Only the first ledgers are detailed. The lake has lost ledger 15, but a miscount in the ingest log at 16 hides
      nothing. An event did not decode in 17.
    model: int_completeness__differing_ledgers
    overrides:
      macros:
        plan:
          selects:
            look: select null::bigint as look_ledger, false as lists_every_ledger
            acceptances: select null as source, null as target, 0 as allowed_count, 0 as first_ledger, 0 as last_ledger
    given:
      - {input: ref('int_completeness__run'), rows: [{detail_ledgers: 2, ingest_log: log}]}
      - &staged {input: ref('int_completeness__staging'), rows: []}
      - {input: ref('int_completeness__headers'), rows: []}
      - &target
        input: ref('int_completeness__targets')
        rows: [{source: dex, part: dex/1, served_table: trades, key_columns: '[["id", "text"]]'}]
      - &scope
        input: ref('int_completeness__scopes')
        rows: [{source: dex, is_judged: true, has_gate: true, projected_from_ledger: 10, tip_ledger: 30}]
      - input: ref('int_completeness__expected_digests')
        rows: [{span_first: 10, source: dex, part: dex/, ledger_sequence: 17, row_count: 1}]
      - input: ref('int_completeness__substrate_findings')
        rows:
          - {source: dex, kind: missing_ledger, first_ledger: 15, last_ledger: 15}
          - {source: dex, kind: census_mismatch, first_ledger: 16, last_ledger: 16, target: log}
      - input: ref('int_completeness__served_digests')
        format: csv
        rows: |
          part,ledger_sequence,expected_count,expected_digest,served_count,served_digest,claimed_count
          dex/1,11,2,7,2,7,0
          dex/1,12,2,7,2,8,0
          dex/1,13,2,7,1,7,0
          dex/1,15,0,0,1,5,0
          dex/1,16,1,5,0,0,0
    expect:
      format: csv
      rows: |
        part,ledger_sequence,is_detailed
        dex/1,12,true
        dex/1,13,true
        dex/1,16,false
        dex/,17,true

  - name: rows_are_compared_as_multisets_and_paired_by_key_if_a_second_look_finds_the_same
    description: >
      Each digest is the sum of the first 60 bits of MD5('key' + row). Ledger 12 has changed since its digest was
      taken. In 13, a call that is only claimed need not be served.
    model: int_completeness__row_differences
    given:
      - {input: ref('int_completeness__secret'), rows: [{secret: key}]}
      - input: ref('int_completeness__differing_ledgers')
        format: csv
        rows: |
          part,ledger_sequence,is_detailed,is_looked_at,expected_count,expected_digest,served_count,served_digest
          dex/1,11,true,false,4,878956938608420371,3,990047565621252161
          dex/1,12,true,false,1,1,0,0
          dex/1,13,true,false,1,799505290808159263,0,0
      - input: ref('int_completeness__expected_details')
        rows:
          - {part: dex/1, ledger_sequence: 11, is_stored: true, row_text: "a\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 11, is_stored: true, row_text: "b\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 11, is_stored: true, row_text: "b\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 11, is_stored: true, row_text: "c\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 11, is_stored: false, row_text: "d\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 12, is_stored: true, row_text: "a\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 13, is_stored: true, row_text: "a\x1f\x1e1\x1f", is_claimed: true}
      - input: ref('int_completeness__served_details')
        rows:
          - {part: dex/1, ledger_sequence: 11, row_text: "a\x1f\x1e2\x1f"}
          - {part: dex/1, ledger_sequence: 11, row_text: "b\x1f\x1e1\x1f"}
          - {part: dex/1, ledger_sequence: 11, row_text: "c\x1f\x1e1\x1f"}
    expect:
      rows:
        - {ledger_sequence: 11, expected_count: 1, served_count: 0, paired_text: "a\x1f\x1e2\x1f"}
        - {ledger_sequence: 11, expected_count: 0, served_count: 1, paired_text: "a\x1f\x1e1\x1f"}
        - {ledger_sequence: 11, expected_count: 2, served_count: 1, paired_text: null}
        - {ledger_sequence: 13, expected_count: 0, served_count: 0, paired_text: null}

  - name: a_differing_row_is_changed_missing_or_surplus_unless_its_event_did_not_decode
    model: int_completeness__projection_findings
    overrides: &one_column
      macros:
        told: >
          select 'dex/1' as compared_part, 2 as column_number, 'amount' as column_name, 'integer' as column_type,
          'dex' as source, 'missing_row' as kind
    given:
      - &run {input: ref('int_completeness__run'), rows: [{detail_ledgers: 1}]}
      - *staged
      - *target
      - *scope
      - &nothing_kept {input: ref('int_completeness__expected_digests'), rows: []}
      - &sound_lake {input: ref('int_completeness__substrate_findings'), rows: []}
      - &no_witnesses {input: ref('int_completeness__witnesses'), rows: []}
      - &no_ledgers {input: ref('int_completeness__differing_ledgers'), rows: []}
      - input: ref('int_completeness__row_differences')
        rows:
          - {part: dex/1, ledger_sequence: 11, expected_count: 1, served_count: 0, row_text: "a\x1f\x1e7\x1f", paired_text: "a\x1f\x1e8\x1f"}
          - {part: dex/1, ledger_sequence: 11, expected_count: 0, served_count: 1, row_text: "a\x1f\x1e8\x1f", paired_text: "a\x1f\x1e7\x1f"}
          - {part: dex/1, ledger_sequence: 12, expected_count: 2, served_count: 1, row_text: "b\x1f\x1e7\x1f"}
          - {part: dex/1, ledger_sequence: 13, expected_count: 1, served_count: 3, row_text: "c\x1f\x1e7\x1f"}
          - {part: dex/1, ledger_sequence: 14, expected_count: 0, served_count: 1, row_text: "d\x1f\x1e7\x1f", tx_hash: broken}
          - {part: dex/1, ledger_sequence: 14, expected_count: 0, served_count: 1, row_text: "e\x1f\x1e7\x1f", tx_hash: other}
          - {part: dex/, ledger_sequence: 14, expected_count: 1, served_count: 0, row_text: It has no amount., tx_hash: broken}
    expect:
      format: csv
      rows: |
        kind,first_ledger,row_key,column_name,expected,served
        changed_row,11,id=a,amount,7,8
        missing_row,12,id=b,,2,1
        surplus_row,13,id=c,,1,3
        surplus_row,14,id=e,,0,1
        undecodable,14,,,,

  - name: differing_ledgers_whose_rows_are_not_listed_are_reported_as_ranges
    model: int_completeness__projection_findings
    overrides: *one_column
    given:
      - *run
      - *staged
      - *target
      - *scope
      - *nothing_kept
      - *sound_lake
      - *no_witnesses
      - &no_rows {input: ref('int_completeness__row_differences'), rows: []}
      - input: ref('int_completeness__differing_ledgers')
        format: csv
        rows: |
          source,target,part,ledger_sequence,expected_count,served_count
          dex,trades,dex/1,11,2,0
          dex,trades,dex/1,12,3,0
          dex,trades,dex/1,14,1,0
          dex,trades,dex/1,15,1,1
          dex,trades,dex/1,16,1,2
          dex,,dex/,17,1,0
    expect:
      format: csv
      rows: |
        kind,first_ledger,last_ledger,expected,served
        missing_row,11,12,5,0
        missing_row,14,14,1,0
        changed_row,15,15,1,1
        surplus_row,16,16,1,2
        undecodable,17,17,1,0

  - name: rows_with_no_ledger_and_a_history_with_no_row_are_findings
    model: int_completeness__projection_findings
    overrides: *one_column
    given:
      - *run
      - *staged
      - *nothing_kept
      - *sound_lake
      - *no_ledgers
      - *no_rows
      - input: ref('int_completeness__targets')
        rows: [{source: quiet, part: quiet/1}, {source: silent, part: silent/1}]
      - input: ref('int_completeness__witnesses')
        rows: [{part: quiet/1, unplaceable_count: 2}, {part: silent/1, unplaceable_count: 0}]
      - input: ref('int_completeness__scopes')
        rows:
          - {source: quiet, is_judged: true, has_gate: false, declared_genesis: 5, projected_from_ledger: 10}
          - {source: silent, is_judged: true, has_gate: false, declared_genesis: 10, projected_from_ledger: 10}
    expect:
      rows: [{source: quiet, kind: unplaceable_row}, {source: silent, kind: no_evidence}]
