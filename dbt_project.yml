name: stellar_completeness
version: 0.2.0
profile: stellar_completeness
require-dbt-version: [">=1.11.0", "<2.0.0"]

# The unit tests are read only on this project's own demo target, so they cost `verify` and a host project nothing.
test-paths:
  - tests
  - "{{ 'unit_tests' if (target.profile_name, target.name) == ('stellar_completeness', 'demo') else 'no_unit_tests' }}"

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
