# Targets for running this project with plain dbt on a server. `stellar-completeness verify` needs none of this.
# Copy the file to DIR/profiles.yml, and give dbt `--profiles-dir DIR`. See docs/clickhouse.md and docs/postgres.md.
# dbt scrubs variables named DBT_ENV_SECRET_* from all that it writes.
stellar_completeness:
  target: clickhouse
  outputs:
    # Lake and served tables in ClickHouse:  --vars '{lake: stellar, served: indexer}'
    # Served tables in Postgres:             --vars '{lake: stellar, served: "postgresql://reader@HOST/indexer"}'
    clickhouse:
      type: clickhouse
      driver: http
      host: "{{ env_var('CLICKHOUSE_HOST') }}"
      port: "{{ env_var('CLICKHOUSE_PORT', '8123') | int }}"
      secure: false
      user: "{{ env_var('CLICKHOUSE_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_CLICKHOUSE_PASSWORD', '') }}"
      schema: stellar_completeness
      threads: 1
      check_exchange: false
      send_receive_timeout: 86400
      custom_settings:
        # These give SQL its standard meaning, and a run refuses to start without them.
        join_use_nulls: 1
        aggregate_functions_null_for_empty: 1
        prefer_column_name_to_alias: 1
        cast_keep_nullable: 1
        use_variant_as_common_type: 0
        enable_materialized_cte: 1
        insert_null_as_default: 0
        precise_float_parsing: 1
        async_insert: 0
        # For Distributed tables, long statements and the UDFs.
        prefer_global_in_and_join: 1
        max_query_size: 16000000
        max_ast_elements: 2000000
        max_expanded_ast_elements: 2000000
        output_format_arrow_compression_method: none

    # A lake, or the ingest log and soroban_events, in Postgres:  --vars '{lake: public, served: public}'
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST') }}"
      port: "{{ env_var('PGPORT', '5432') | int }}"
      user: "{{ env_var('PGUSER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE') }}"
      schema: stellar_completeness
      threads: 1

    # A lake folder against served tables in Postgres, whose password is read from PGPASSWORD:
    # --vars '{lake: DIR, served: "postgresql://reader@HOST/indexer"}'
    duckdb:
      type: duckdb
      path: verdicts.duckdb
      schema: completeness
      plugins:
        - module: stellar_completeness.engines.duckdb_plugin
