# Prometheus rules for the /metrics of `stellar-completeness serve`.
groups:
  - name: stellar-completeness
    rules:
      # It keeps firing after a narrower run, until a run that covers the finding's ledger clears it.
      - alert: StellarSourceFailing
        expr: stellar_completeness_failing == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.source }} fails, or has a finding that is still open. The report has the repair plan."

      - alert: StellarWatermarkMovedBack
        expr: stellar_completeness_watermark_moved_back == 1
        labels: {severity: critical}
        annotations:
          summary: "Ledgers of {{ $labels.source }} that an earlier run proved no longer pass."

      # A source passes on the rows that its filters keep. If they keep none, check the layout.
      - alert: StellarOnlyRowsLeftOut
        expr: stellar_completeness_served_rows == 0 and stellar_completeness_served_rows_left_out > 0
        labels: {severity: warning}
        annotations:
          summary: "The filters or contracts of {{ $labels.source }} left out all of its served rows."

      # The limits behind these rules are settings of `verify`, and are not repeated here.
      - alert: StellarVerdictStale
        expr: stellar_completeness_stale_rule == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The completeness verdict cannot be relied on: {{ $labels.rule }}."

      - alert: StellarVerdictUnreachable
        expr: absent(stellar_completeness_stale)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "`serve` is down, or cannot read its store, so no other rule here can fire."

      - alert: StellarFeedStale
        expr: stellar_completeness_feed_stale == 1 or stellar_completeness_feed_silent == 1
        labels: {severity: warning}
        annotations:
          summary: "The off-chain feed {{ $labels.feed }} ({{ $labels.domain }}) is stale or silent."

      - alert: StellarFeedsNotChecked
        expr: time() - min(stellar_completeness_feed_check_timestamp_seconds) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The off-chain feeds have not been checked for four hours."
