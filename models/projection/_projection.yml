models:
  - name: int_completeness__decoded_rows
    description: One row per thing that a protocol's decoder finds in the batch, or that matched and did not decode.
  - name: int_completeness__expected_rows
    description: One row per row that a target should hold in the batch, as text.
  - name: int_completeness__served_requests
    description: One row per batch and thing to read on the served side.
  - name: int_completeness__served_digests
    description: One row per target and ledger in which either side has a row, with the count and digest of each side.
  - name: int_completeness__table_counts
    description: One row per batch, served table and source that its rows name, with their count before any filter.
  - name: int_completeness__differing_ledgers
    description: One row per target and sound ledger in which the two sides differ or an event did not decode.
  - name: int_completeness__expected_details
    description: One row per expected row of the differing ledgers that are listed row by row.
  - name: int_completeness__served_details
    description: One row per served row of the differing ledgers that are listed row by row.
  - name: int_completeness__row_differences
    description: One row per distinct row that the two sides of such a ledger hold a different number of times.
  - name: int_completeness__projection_findings
    description: One row per missing row, surplus row, changed value or undecodable event, or per range of them.
