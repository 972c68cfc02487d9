# Each entry disables one check by replacing SQL in one file, and names the tests (pytest -k) that must then fail.
# Any white space in `find` matches any white space in the file.

# Substrate
gaps:
  {file: lake_faults.sql, find: ledger_sequence > ledger_below + 1, put: "false", tests: duckdb-02-sdex and empty}
the head of the lake:
  {file: lake_faults.sql, find: "first_chain_ledger - 1", put: "cast(null as bigint)", tests: duckdb-02-sdex and empty}
the tail of the lake:
  {file: lake_faults.sql, find: "last_chain_ledger + 1", put: "cast(0 as bigint)", tests: duckdb-26-sdex}
links:
  {file: lake_faults.sql, find: "not coalesce(previous_hash = hash_below, false)", put: "false", tests: duckdb-04-band}
links inside a range:
  file: chain_edges.sql
  find: lag(ledger_hash, 1, null) over ({{ order }}) = previous_hash
  put: "true"
  tests: duckdb-04-band
the link into the first ledger:
  {file: completeness_run.sql, find: lowest_genesis - 1, put: lowest_genesis, tests: duckdb-04-band}
conflicting versions:
  {file: copied_ledgers.sql, find: max(version_count) > 1, put: "false", tests: duckdb_export-06-blend_backstop}
the latest version:
  {file: lake.sql, find: "{{ table.version }} desc", put: "{{ table.version }} asc", tests: duckdb_export-32}
the census:
  file: census_faults.sql
  find: "counted_{{ name }} <> held_{{ name }}"
  put: "false"
  tests: duckdb_export-07-phoenix
a result for each operation:
  {file: stellarindex.sql, find: count(results.tx_hash), put: count(*), tests: duckdb_export-07-soroswap-router}
rows in the ingest log:
  {file: ingest_log_faults.sql, find: then 'absent', put: then null, tests: duckdb_export-49}
hashes in the ingest log:
  {file: ingest_log_faults.sql, find: then 'hash', put: then null, tests: duckdb_export-06-blend_emitter}
counts in the ingest log:
  {file: ingest_log_faults.sql, find: then 'events', put: then null, tests: duckdb_export-07-sushiswap_v3}
faults below a genesis:
  file: substrate_findings.sql
  find: faults.last_ledger >= scopes.genesis_ledger
  put: "true"
  tests: duckdb-02-sdex and tail
the network:
  {file: checks.sql, find: "where contract_id in (", put: "where false and contract_id in (", tests: duckdb_export-45}

# The hash proof
a readable header:
  file: hash_faults.sql
  find: "ledgers.problem is not null"
  put: "false"
  in: tests/python/proof
  tests: no_other and duckdb
the header's hash:
  file: hash_faults.sql
  find: "ledgers.ledger_hash = ledgers.header_hash"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
the header's number:
  file: hash_faults.sql
  find: "ledgers.ledger_sequence <> ledgers.header_sequence"
  put: "false"
  in: tests/python/proof
  tests: no_other and duckdb
the header's previous hash:
  file: hash_faults.sql
  find: "ledgers.previous_hash = ledgers.header_previous_hash"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
the header's close time:
  file: hash_faults.sql
  find: "ledgers.close_time = ledgers.header_close_time"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
the header's protocol:
  file: hash_faults.sql
  find: "ledgers.protocol_version = ledgers.header_protocol_version"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
a known kind of load:
  file: hash_faults.sql
  find: "ledgers.is_soroban_only is null"
  put: "false"
  in: tests/python/proof
  tests: no_other and duckdb
the result set:
  file: hash_faults.sql
  find: "ledgers.result_set_hash = case"
  put: "true or ledgers.result_set_hash = case"
  in: tests/python/proof
  tests: no_other and duckdb
a readable transaction:
  file: hash_faults.sql
  find: "transactions.problem is not null"
  put: "false"
  in: tests/python/proof
  tests: no_other and duckdb
the length of a transaction hash:
  file: hash_faults.sql
  find: "octet_length(transactions.tx_hash) = 32"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
the envelope's hash:
  file: hash_faults.sql
  find: "transactions.tx_hash <> transactions.envelope_hash"
  put: "false"
  in: tests/python/proof
  tests: no_other and duckdb
the envelope's presence:
  file: hash_faults.sql
  find: "when transactions.has_envelope <> ("
  put: "when false and transactions.has_envelope <> ("
  in: tests/python/proof
  tests: no_other and duckdb
the success flag:
  file: hash_faults.sql
  find: "transactions.is_successful = transactions.has_succeeded"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
the return value:
  file: hash_faults.sql
  find: "(transactions.return_value_xdr is null) <> (transactions.call_hash is null)"
  put: "false"
  in: tests/python/proof
  tests: no_other and duckdb
stray events:
  file: hash_faults.sql
  find: "transactions.tx_index is null as is_stray"
  put: "false as is_stray"
  in: tests/python/proof
  tests: no_other and duckdb
a call's hash:
  file: hash_faults.sql
  find: "digest = call_hash"
  put: "true"
  in: tests/python/proof
  tests: no_other and duckdb
backfill only up to protocol 23:
  file: hash_faults.sql
  find: "failed_calls.protocol_version <= 23"
  put: "true"
  in: tests/python/proof
  tests: after_protocol_23
unproved calls lower the evidence:
  file: source_evidence.sql
  find: "unproved_calls.call_count > 0"
  put: "false"
  in: tests/python/proof
  tests: is_tallied
classic events lower the evidence:
  file: source_evidence.sql
  find: "unproved.fault = 'unproved_events'"
  put: "false"
  in: tests/python/proof
  tests: slipped_into
a Soroban-only lake:
  file: source_limits.sql
  find: "census.fault = 'soroban_only'"
  put: "false"
  in: tests/python/proof
  tests: soroban_only_lake
anchors:
  file: lake_faults.sql
  find: "not wrong.is_match"
  put: "false"
  in: tests/python/proof
  tests: a_forged_chain
an anchor below the tip:
  file: source_evidence.sql
  find: "anchors.last_ledger >= run.tip_ledger"
  put: "true"
  in: tests/python/proof
  tests: a_hash_below_the_tip

# Recognition
unmatched shapes:
  {file: recognition_findings.sql, find: matches.source is null, put: "false", tests: duckdb-09-blend}
the emitter's role:
  {file: recognition_findings.sql, find: owned_shapes.role = matches.role, put: "true", tests: duckdb-09-sorocredit}
events before the genesis:
  {file: early_events.sql, find: events.ledger_sequence < owned.genesis_ledger, put: "false", tests: duckdb-24-blend}
classic events before the genesis:
  {file: early_events.sql, find: not owned.needs_classic_events, put: "true", tests: duckdb-24-sep41}
a source with no events:
  {file: recognition_findings.sql, find: where is_full_history, put: where false, tests: duckdb-25-contract_events}
announced children:
  {file: announced_contracts.sql, find: row_kind = 'announcement', put: "false", tests: duckdb-09-blend}

# Projection
failed transactions:
  {file: stellarindex.sql, find: and transactions.successful = 1, put: "", tests: duckdb_export-26-sdex}
digests:
  {file: served_differences.sql, find: expected_sum <> served_sum, put: "false", tests: duckdb-19-rozo}
undecodable events:
  {file: differing_ledgers.sql, find: where target_id = 0, put: where false, tests: duckdb-11-rozo}
ledgers past the detailed ones:
  {file: projection_findings.sql, find: where not is_reported, put: where false, tests: duckdb-19-rozo}
rows with no ledger:
  {file: projection_findings.sql, find: witnesses.unplaceable_count > 0, put: "false", tests: duckdb-23-reflector-dex}
a source with no calls:
  {file: projection_findings.sql, find: reads <> 'events', put: "false", tests: duckdb-25-soroswap-router}
the gate on served rows:
  {file: served_rows.sql, find: if target.gated_by, put: if false, tests: duckdb-39-sep41}
changed ranges:
  file: ranged.sql
  find: and keyed.build_key = built.build_key
  put: ""
  tests: duckdb-27-rozo
a changed gate:
  file: decode_ranges.sql
  find: on shapes.contract_id = gate.contract_id
  put: on false
  tests: duckdb-27-aquarius

# Tip and verdict
served rows as a witness:
  {file: completeness_run.sql, find: where last_ledger is not null, put: where witness <> 'served', tests: duckdb-26-sdex}
the ingest log as a witness:
  file: completeness_run.sql
  find: where last_ledger is not null
  put: where last_ledger is not null and witness <> 'census'
  tests: duckdb_export-02-sdex and tail
the cursor as a witness:
  file: completeness_run.sql
  find: where last_ledger is not null
  put: where last_ledger is not null and witness <> 'cursor'
  tests: duckdb-02-sdex and tail
the loaded range as a witness:
  file: ledger_witnesses.sql
  find: plan.lake.loaded_to
  put: "1"
  tests: duckdb-02-sdex and empty
unknown pools:
  {file: source_limits.sql, find: matches.suggests_child, put: "false", tests: duckdb-47}
a known contract with a shared shape:
  {file: source_limits.sql, find: where matches.is_shared, put: where false, tests: duckdb-39-aquarius}
meta without classic events:
  {file: source_limits.sql, find: census.fault <> 'mismatch', put: "false", tests: duckdb-48}
projection failures move the watermark:
  file: source_verdicts.sql
  find: coalesce(first_problem_ledger, tip_ledger + 1)
  put: coalesce(first_lake_problem_ledger, tip_ledger + 1)
  tests: duckdb-19-rozo
