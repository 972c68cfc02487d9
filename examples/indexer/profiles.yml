indexer:
  target: ci
  outputs:
    ci:
      type: duckdb
      path: indexer.duckdb
      plugins:
        - module: stellar_completeness.engines.duckdb_plugin
