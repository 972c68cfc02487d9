models:
  - name: hubble_cross_check
    description: >
      The last comparison of served SDEX trades with Hubble's: one row for the whole range, and one per ledger that
      differs. It shows that two indexers agree, and proves nothing. The table exists once a run was given `hubble`.
    columns:
      - name: subject
        description: "`range` or `ledger`."
      - name: first_ledger
        description: The first ledger that the row sums.
      - name: last_ledger
        description: The last ledger that the row sums.
      - name: differing_ledger_count
        description: The ledgers among them in which a count or a sum differs.
      - name: served_trade_count
        description: The served trades in which neither amount is zero, as text.
      - name: hubble_trade_count
        description: Hubble's count of such trades, as text.
      - name: served_selling_stroops
        description: The sum of what their makers sold, as text.
      - name: hubble_selling_stroops
        description: Hubble's sum of the same, as text.
      - name: served_buying_stroops
        description: The sum of what their makers bought, as text.
      - name: hubble_buying_stroops
        description: Hubble's sum of the same, as text.
      - name: checked_at
        description: When the comparison was made.
