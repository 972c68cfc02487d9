models:
  - name: served_targets
    description: One row per target, which is one source's share of one served table, as the layout declares it.
  - name: decode_ranges
    description: One row per range of the lake, keyed also on the gate and scope that decide what it decodes to.
  - name: expected_digests
    description: >
      One row per target and ledger with rows to expect: their count and the sum of their hashes. Target 0 counts
      the events that matched a decoder and did not decode.
  - name: served_differences
    description: >
      One row per target and ledger whose served count or digest is not the expected one, with the served rows of
      the first such ledgers and totals per range and table. It is never reused between runs.
  - name: differing_ledgers
    description: One row per target and sound ledger that differs or has an undecodable event.
  - name: expected_details
    description: One row per expected row of the differing ledgers that are detailed.
  - name: row_differences
    description: One row per distinct row that the two sides of a detailed ledger hold a different number of times.
  - name: projection_findings
    description: >
      One row per missing, surplus or unplaceable row, changed column and undecodable event. It says nothing of
      columns that the layout does not compare.
