indexer:
  target: ci
  outputs:
    ci:
      type: duckdb
      path: indexer.duckdb
      threads: 4
      plugins:
        - module: stellar_completeness.engines.duckdb_plugin
