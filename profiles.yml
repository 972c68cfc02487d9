# DuckDB targets. For ClickHouse and Postgres, see profiles.example.yml.
stellar_completeness:
  target: demo
  outputs:
    # Verifies the fixtures under seeds/fixtures, unless vars name other data.
    demo: &duckdb
      type: duckdb
      path: demo.duckdb
      schema: completeness
      plugins:
        - module: stellar_completeness.engines.duckdb_plugin
    # Your own data: dbt build --target local --vars '{lake: DIR, served: DIR}'
    local:
      <<: *duckdb
      path: verdicts.duckdb
    # SQLFluff compiles the models against the fixtures, and keeps nothing.
    lint:
      <<: *duckdb
      path: ":memory:"
