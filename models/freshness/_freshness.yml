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
        description: Any of the four rules holds. The API serves it as `flags.stale`.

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
