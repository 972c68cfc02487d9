models:
  - name: completeness_staleness
    description: >
      One row: whether the latest verdict is too old to rely on, worked out when the view is queried. Every
      comparison is strict. It says nothing of whether any source is complete.
    columns:
      - name: tip_ledger
        description: The latest verdict's tip.
      - name: verdict_age_seconds
        description: The time since that verdict was published.
      - name: cursor_ledger
        description: Where the indexer's ingest cursor is now. Null if it has none.
      - name: cursor_silence_seconds
        description: The time since the cursor was written.
      - name: has_no_verdict
        description: No run has finished.
      - name: is_verdict_old
        description: The verdict is older than `max_verdict_age_minutes`.
      - name: is_cursor_silent
        description: The cursor has not been written for `max_cursor_silence_minutes`, or is gone.
      - name: is_cursor_far
        description: Cursor and tip are more than `max_cursor_distance_ledgers` apart, in either direction.
      - name: is_stale
        description: Any of the five rules holds. The API serves it as `flags.stale`.
      - name: is_tip_old
        description: With no cursor time and no `--to`, the tip closed more than `max_verdict_age_minutes` ago.

  - name: completeness_feeds
    description: >
      One row per domain and off-chain feed that has ever written a row, as of the last check. A feed has no chain
      behind it, so this is no claim of coverage and no part of a verdict. The table exists once a run has checked.
    columns:
      - name: domain
        description: The entry under `feeds` in the layout, such as `trades`, `oracle` or `fx`.
      - name: feed
        description: The name that the feed writes in its rows.
      - name: is_fresh
        description: Its newest observation is no older than its limit. False if the age is unknown.
      - name: is_live
        description: It has written a row within its limit, however old the data. Null if rows have no time of writing.
      - name: age_seconds
        description: The age of its newest observation.
      - name: max_age_seconds
        description: The limit on that age.
      - name: silence_seconds
        description: The time since it last wrote a row.
      - name: max_silence_seconds
        description: The limit on that time.
      - name: row_count
        description: All of its rows.
      - name: descriptive_density
        description: The fraction of clock hours, from its first observation until the check, that hold one.
      - name: descriptive_largest_gap_seconds
        description: The longest wait between two observations in different minutes. The present wait is `age_seconds`.
      - name: checked_at
        description: When these figures were taken.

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
