name: stellar_completeness
version: 0.2.0
profile: stellar_completeness
require-dbt-version: [">=1.11.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false

models:
  stellar_completeness:
    +materialized: working_table
    staging:
      +materialized: working_view
    facts:
      +materialized: kept

on-run-end:
  - "{{ stellar_completeness.end_run(results) }}"
