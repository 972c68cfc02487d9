name: stellar_completeness
version: 0.1.0
profile: stellar_completeness
require-dbt-version: [">=1.11.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false

models:
  stellar_completeness:
    +materialized: working_table

seeds:
  stellar_completeness:
    curated_contracts:
      +pre-hook: "{{ stellar_completeness.hold_lease() }}"
      +column_types: {source: text, contract_id: text, role: text}

on-run-end:
  - "{{ stellar_completeness.print_verdicts(results) }}{{ stellar_completeness.release_lease() }}"
