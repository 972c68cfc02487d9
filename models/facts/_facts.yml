models:
  - name: int_completeness__staging
    description: The driver, which takes each batch through every check and then counts the spans staged and reused.
  - name: int_completeness__headers
    description: One row per ledger at which a linked stretch of the chain starts or ends.
    data_tests:
      - stellar_completeness.has_key:
          name: headers_have_a_key
          arguments:
            columns: [span_first, ledger_sequence, is_linked_below, is_linked_above]
            after: ref('completeness_snapshots')
          config: {where: is_linked_below or is_linked_above}
  - name: int_completeness__ledger_faults
    description: One row per place where staged rows disagree with each other, their census or their hashes.
    data_tests:
      - stellar_completeness.has_key:
          name: ledger_faults_have_a_key
          arguments:
            columns: [span_first, first_ledger, lake_table, fault]
            after: ref('completeness_snapshots')
          config: {where: lake_table is not null}
  - name: int_completeness__shapes
    description: One row per span, contract, origin and shape of event, in which no decoder takes part.
    data_tests:
      - stellar_completeness.has_key:
          name: shapes_have_a_key
          arguments:
            columns: [span_first, contract_id, origin, topic_types, topic_0, topic_1, body_type]
            after: ref('completeness_snapshots')
  - name: int_completeness__announcements
    description: One row per contract that a factory announced, or per announcement that does not decode.
    data_tests:
      - stellar_completeness.has_key:
          name: announcements_have_a_key
          arguments:
            columns: [span_first, source, ledger_sequence, tx_hash, op_index, event_index, contract_id, tokens]
            after: ref('completeness_snapshots')
  - name: int_completeness__pool_sightings
    description: One row per span, contract and shape of event that decodes as that of a source's pool.
    data_tests:
      - stellar_completeness.has_key:
          name: pool_sightings_have_a_key
          arguments:
            columns: [span_first, source, contract_id, shape]
            after: ref('completeness_snapshots')
  - name: int_completeness__expected_digests
    description: One row per part and ledger, with the count and the digest of the rows that the chain implies.
    data_tests:
      - stellar_completeness.has_key:
          name: expected_digests_have_a_key
          arguments:
            columns: [span_first, part, ledger_sequence]
            after: ref('completeness_snapshots')
  - name: int_completeness__kept_parts
    description: One row per span and part whose facts are all stored, with the keys of what they depend on.
    data_tests:
      - stellar_completeness.has_key:
          name: kept_parts_have_a_key
          arguments:
            columns: [span_first, part]
            after: ref('completeness_snapshots')
