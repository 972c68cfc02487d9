# Hubble's BigQuery tables, exported to files or copied to a database.
name: hubble
revision: stellar-etl 6a326fb0

sources:
  contract_events: {contracts: all}

tables:
  history_ledgers:
    source: ledgers
    ledger: sequence
    key: sequence
    columns:
      sequence: ledger_sequence
      id: ledger_id
      ledger_hash: ledger_hash
      previous_ledger_hash: previous_hash
      closed_at: closed_at
      ledger_header: header_xdr
      protocol_version: protocol_version
      total_coins: total_coins
      fee_pool: fee_pool
      base_fee: base_fee
      base_reserve: base_reserve
      max_tx_set_size: max_tx_set_size
      transaction_count: successful_transaction_count
      successful_transaction_count: successful_transaction_count
      failed_transaction_count: failed_transaction_count
      operation_count: successful_operation_count
      tx_set_operation_count: operation_count
      node_id: node_id
      signature: encode(signature, 'base64')
    not_compared:
      [soroban_fee_write_1kb, total_byte_size_of_bucket_list, total_byte_size_of_live_soroban_state,
       evicted_ledger_keys_type, evicted_ledger_keys_hash]

  history_transactions:
    source: transactions
    ledger: ledger_sequence
    key: id
    columns:
      id: transaction_id
      transaction_hash: tx_hash
      closed_at: closed_at
      created_at: closed_at
      account: account
      account_sequence: sequence_number
      max_fee: max_fee
      fee_charged: fee_charged
      operation_count: operation_count
      successful: is_successful
      tx_envelope: {expected: envelope_xdr, optional: true}
      tx_result: result_xdr
      transaction_result_code:
        served: lower(transaction_result_code)
        expected: "'transactionresultcode' || replace(result_code, '_', '')"
      memo_type: "'MemoTypeMemo' || upper(substring(memo_type, 1, 1)) || substring(memo_type, 2)"
      memo: coalesce(encode(memo_hash, 'base64'), utf8(memo))
      time_bounds:
        expected: "'[' || min_time || ',' || coalesce(cast(nullif(max_time, 0) as text), '') || ')'"
        type: text
      ledger_bounds: {expected: "'[' || min_ledger || ',' || max_ledger || ')'", type: text}
      min_account_sequence: {expected: "nullif(min_sequence_number, 0)", empty: 0}
      min_account_sequence_age: {expected: "nullif(min_sequence_age, 0)", empty: 0}
      min_account_sequence_ledger_gap: {expected: "nullif(min_sequence_ledger_gap, 0)", empty: 0}
      extra_signers: extra_signers
      resource_fee: coalesce(resource_fee, 0)
      inclusion_fee_bid: coalesce(coalesce(fee_bump_max_fee, max_fee) - resource_fee, 0)
      soroban_resources_instructions: coalesce(instructions, 0)
      soroban_resources_read_bytes: coalesce(disk_read_bytes, 0)
      soroban_resources_disk_read_bytes: coalesce(disk_read_bytes, 0)
      soroban_resources_write_bytes: coalesce(write_bytes, 0)
      soroban_resources_archived_entries: archived_entries
      account_muxed: account_muxed
      fee_account: fee_account
      fee_account_muxed: fee_account_muxed
      inner_transaction_hash: inner_hash
      new_max_fee: {expected: fee_bump_max_fee, empty: 0}
    not_compared:
      [tx_meta, tx_fee_meta, tx_signers, inclusion_fee_charged, resource_fee_refund,
       non_refundable_resource_fee_charged, refundable_resource_fee_charged, rent_fee_charged]

  # Each key of `details` is a column, which is null for the types that lack it. The types are the numbers of the
  # XDR's OperationType.
  history_operations:
    source: operations
    operation_id: id
    key: id
    columns:
      id: operation_id
      transaction_id: transaction_id
      type: type_number
      source_account: operation_source
      source_account_muxed: operation_source_muxed
      type_string: operation_type
      ledger_sequence: ledger_sequence
      closed_at: closed_at
      operation_result_code:
        served: lower(operation_result_code)
        expected: "'operationresultcode' || replace(result_code, '_', '')"
      operation_trace_code:
        served: lower(split_part(operation_trace_code, 'ResultCode', 2))
        expected: replace(inner_result_code, '_', '')
      # Parties. Where a contract is created, `from` says what its id is made from.
      funder: {served: details ->> 'funder', expected: case when type_number = 0 then operation_source end}
      funder_muxed:
        served: details ->> 'funder_muxed'
        expected: case when type_number = 0 then operation_source_muxed end
      funder_muxed_id:
        served: details ->> 'funder_muxed_id'
        expected: case when type_number = 0 then operation_source_muxed_id end
      account:
        served: details ->> 'account'
        expected: case type_number when 0 then destination when 8 then operation_source end
      account_muxed:
        served: details ->> 'account_muxed'
        expected: case when type_number = 8 then operation_source_muxed end
      account_muxed_id:
        served: details ->> 'account_muxed_id'
        expected: case when type_number = 8 then operation_source_muxed_id end
      into: {served: details ->> 'into', expected: case when type_number = 8 then destination end}
      into_muxed: {served: details ->> 'into_muxed', expected: case when type_number = 8 then destination_muxed end}
      into_muxed_id:
        served: details ->> 'into_muxed_id'
        expected: case when type_number = 8 then destination_muxed_id end
      from:
        served: details ->> 'from'
        expected: >-
          case when type_number in (1, 2, 13) then operation_source when deployer is not null then 'address'
          when type_number = 24 and asset is not null then 'asset' else holder end
        type: text
      from_muxed:
        served: details ->> 'from_muxed'
        expected: case when type_number in (1, 2, 13) then operation_source_muxed else holder_muxed end
      from_muxed_id:
        served: details ->> 'from_muxed_id'
        expected: case when type_number in (1, 2, 13) then operation_source_muxed_id else holder_muxed_id end
      to: {served: details ->> 'to', expected: "case when type_number in (1, 2, 13) then destination end"}
      to_muxed:
        served: details ->> 'to_muxed'
        expected: case when type_number in (1, 2, 13) then destination_muxed end
      to_muxed_id:
        served: details ->> 'to_muxed_id'
        expected: case when type_number in (1, 2, 13) then destination_muxed_id end
      trustor:
        served: details ->> 'trustor'
        expected: case when type_number = 6 then operation_source else trustor end
      trustor_muxed:
        served: details ->> 'trustor_muxed'
        expected: case when type_number = 6 then operation_source_muxed end
      trustor_muxed_id:
        served: details ->> 'trustor_muxed_id'
        expected: case when type_number = 6 then operation_source_muxed_id end
      trustee:
        served: details ->> 'trustee'
        expected: case type_number when 6 then asset_issuer when 7 then operation_source end
      trustee_muxed:
        served: details ->> 'trustee_muxed'
        expected: case when type_number = 7 then operation_source_muxed end
      trustee_muxed_id:
        served: details ->> 'trustee_muxed_id'
        expected: case when type_number = 7 then operation_source_muxed_id end
      claimant: {served: details ->> 'claimant', expected: case when type_number = 15 then operation_source end}
      claimant_muxed:
        served: details ->> 'claimant_muxed'
        expected: case when type_number = 15 then operation_source_muxed end
      claimant_muxed_id:
        served: details ->> 'claimant_muxed_id'
        expected: case when type_number = 15 then operation_source_muxed_id end
      sponsored_id: {served: details ->> 'sponsored_id', expected: sponsored_account}
      begin_sponsor: {served: details ->> 'begin_sponsor', expected: sponsor}
      begin_sponsor_muxed: {served: details ->> 'begin_sponsor_muxed', expected: sponsor_muxed}
      begin_sponsor_muxed_id: {served: details ->> 'begin_sponsor_muxed_id', expected: sponsor_muxed_id}
      # Assets and amounts. What a failed path payment would have moved is 0.
      asset_type:
        served: details ->> 'asset_type'
        expected: case when type_number not in (14, 18, 24) then asset_type end
      asset_code:
        served: details ->> 'asset_code'
        expected: case when type_number not in (14, 18, 24) then asset_code end
      asset_issuer:
        served: details ->> 'asset_issuer'
        expected: case when type_number not in (14, 18, 24) then asset_issuer end
      asset:
        served: details ->> 'asset'
        expected: case when type_number in (14, 24) then replace(asset, '-', ':') end
        type: text
      starting_balance:
        served: details ->> 'starting_balance'
        expected: case when type_number = 0 then amount end
        type: float
        decimals: 7
      amount:
        served: details ->> 'amount'
        expected: >-
          case when type_number = 13 then coalesce(amount, 0) when type_number not in (0, 8, 23) then amount end
        type: float
        decimals: 7
      source_asset_type: {served: details ->> 'source_asset_type', expected: source_asset_type}
      source_asset_code: {served: details ->> 'source_asset_code', expected: source_asset_code}
      source_asset_issuer: {served: details ->> 'source_asset_issuer', expected: source_asset_issuer}
      source_amount:
        served: details ->> 'source_amount'
        expected: case when type_number in (2, 13) then coalesce(source_amount, 0) end
        type: float
        decimals: 7
      source_max: {served: details ->> 'source_max', expected: source_max, type: float, decimals: 7}
      destination_min: {served: details ->> 'destination_min', expected: destination_min, type: integer, decimals: 7}
      path:
        served: details ->> 'path'
        expected: >-
          replace(nullif(path, '[]'), '"native"', '"native", "asset_code": "", "asset_issuer": ""')
        type: json
      # Offers. A price is rounded to 7 decimals.
      selling_asset_type: {served: details ->> 'selling_asset_type', expected: selling_asset_type}
      selling_asset_code: {served: details ->> 'selling_asset_code', expected: selling_asset_code}
      selling_asset_issuer: {served: details ->> 'selling_asset_issuer', expected: selling_asset_issuer}
      buying_asset_type: {served: details ->> 'buying_asset_type', expected: buying_asset_type}
      buying_asset_code: {served: details ->> 'buying_asset_code', expected: buying_asset_code}
      buying_asset_issuer: {served: details ->> 'buying_asset_issuer', expected: buying_asset_issuer}
      offer_id: {served: details ->> 'offer_id', expected: offer_id}
      price:
        served: details ->> 'price'
        expected: div(20000000 * price_n + price_d, 2 * nullif(price_d, 0))
        type: float
        decimals: 7
      price_n: {served: details -> 'price_r' ->> 'n', expected: price_n}
      price_d: {served: details -> 'price_r' ->> 'd', expected: price_d}
      # Accounts and trust lines.
      inflation_dest: {served: details ->> 'inflation_dest', expected: inflation_destination}
      master_key_weight: {served: details ->> 'master_key_weight', expected: master_weight}
      low_threshold: {served: details ->> 'low_threshold', expected: low_threshold}
      med_threshold: {served: details ->> 'med_threshold', expected: medium_threshold}
      high_threshold: {served: details ->> 'high_threshold', expected: high_threshold}
      home_domain: {served: details ->> 'home_domain', expected: utf8(home_domain)}
      signer_key: {served: details ->> 'signer_key', expected: signer_key}
      signer_weight: {served: details ->> 'signer_weight', expected: signer_weight}
      bump_to: {served: details ->> 'bump_to', expected: bump_to}
      name: {served: details ->> 'name', expected: case when type_number = 10 then utf8(data_name) end}
      value: {served: details ->> 'value', expected: "encode(data_value, 'base64')"}
      limit: {served: details ->> 'limit', expected: trust_limit, type: float, decimals: 7}
      authorize: {served: details ->> 'authorize', expected: authorize % 2 = 1, type: boolean}
      authorize_to_maintain_liabilities:
        served: details ->> 'authorize_to_maintain_liabilities'
        expected: case when authorize % 4 >= 2 then true end
        type: boolean
      clawback_enabled:
        served: details ->> 'clawback_enabled'
        expected: case when authorize % 8 >= 4 then true end
        type: boolean
      set_flags: {served: details ->> 'set_flags', expected: set_flags}
      clear_flags: {served: details ->> 'clear_flags', expected: clear_flags}
      set_flags_s: {served: details ->> 'set_flags_s', expected: set_flag_names}
      clear_flags_s: {served: details ->> 'clear_flags_s', expected: clear_flag_names}
      # Claimable balances and sponsorships.
      claimants: {served: details ->> 'claimants', expected: claimants}
      balance_id:
        served: details ->> 'balance_id'
        expected: case when type_number <> 18 then balance_id end
        type: hex
      balance_id_strkey:
        served: details ->> 'balance_id_strkey'
        expected: case when type_number <> 18 then balance_address end
      claimable_balance_id:
        served: details ->> 'claimable_balance_id'
        expected: case when type_number = 18 then balance_id end
        type: hex
      claimable_balance_id_strkey:
        served: details ->> 'claimable_balance_id_strkey'
        expected: case when type_number = 18 then balance_address end
      account_id:
        served: details ->> 'account_id'
        expected: case when revoked_type = 'account' then revoked_account end
      data_account_id:
        served: details ->> 'data_account_id'
        expected: case when revoked_type = 'data' then revoked_account end
      signer_account_id:
        served: details ->> 'signer_account_id'
        expected: case when revoked_type = 'signer' then revoked_account end
      trustline_account_id:
        served: details ->> 'trustline_account_id'
        expected: case when revoked_type = 'trustline' then revoked_account end
      data_name: {served: details ->> 'data_name', expected: case when type_number = 18 then utf8(data_name) end}
      trustline_asset:
        served: details ->> 'trustline_asset'
        expected: case when type_number = 18 then replace(asset, '-', ':') end
        type: text
      trustline_liquidity_pool_id:
        served: details ->> 'trustline_liquidity_pool_id'
        expected: case when revoked_type = 'trustline' then pool_id end
        type: hash
      trustline_liquidity_pool_id_strkey:
        served: details ->> 'trustline_liquidity_pool_id_strkey'
        expected: case when revoked_type = 'trustline' then pool_address end
      # Liquidity pools.
      liquidity_pool_id:
        served: details ->> 'liquidity_pool_id'
        expected: case when coalesce(revoked_type, '') <> 'trustline' then pool_id end
        type: hash
      liquidity_pool_id_strkey:
        served: details ->> 'liquidity_pool_id_strkey'
        expected: case when coalesce(revoked_type, '') <> 'trustline' then pool_address end
      reserve_a_max_amount:
        served: details ->> 'reserve_a_max_amount'
        expected: max_amount_a
        type: float
        decimals: 7
      reserve_b_max_amount:
        served: details ->> 'reserve_b_max_amount'
        expected: max_amount_b
        type: float
        decimals: 7
      reserve_a_min_amount:
        served: details ->> 'reserve_a_min_amount'
        expected: min_amount_a
        type: float
        decimals: 7
      reserve_b_min_amount:
        served: details ->> 'reserve_b_min_amount'
        expected: min_amount_b
        type: float
        decimals: 7
      min_price:
        served: details ->> 'min_price'
        expected: div(20000000 * min_price_n + min_price_d, 2 * nullif(min_price_d, 0))
        type: float
        decimals: 7
      min_price_n: {served: details -> 'min_price_r' ->> 'n', expected: min_price_n}
      min_price_d: {served: details -> 'min_price_r' ->> 'd', expected: min_price_d}
      max_price:
        served: details ->> 'max_price'
        expected: div(20000000 * max_price_n + max_price_d, 2 * nullif(max_price_d, 0))
        type: float
        decimals: 7
      max_price_n: {served: details -> 'max_price_r' ->> 'n', expected: max_price_n}
      max_price_d: {served: details -> 'max_price_r' ->> 'd', expected: max_price_d}
      shares:
        served: details ->> 'shares'
        expected: case when type_number = 23 then amount end
        type: float
        decimals: 7
      # Soroban.
      function:
        served: lower(details ->> 'function')
        expected: "'hostfunctiontypehostfunctiontype' || replace(host_function, '_', '')"
      parameters: {served: details ->> 'parameters', expected: parameters}
      address: {served: details ->> 'address', expected: deployer}
      extend_to: {served: details ->> 'extend_to', expected: extend_to}
      soroban_type:
        served: details ->> 'type'
        expected: >-
          case when type_number > 24 then operation_type
          else replace(host_function, 'upload_contract', 'upload') end
      contract_id:
        served: details ->> 'contract_id'
        expected: >-
          case when coalesce(host_function, '') <> 'upload_contract_wasm' then coalesce(called_contract, footprint_contract) end
      ledger_key_hash: {served: details ->> 'ledger_key_hash', expected: footprint_hashes}
      parameters_json: {served: details ->> 'parameters_json', expected: parameters_xdr}
      asset_balance_changes:
        served: details ->> 'asset_balance_changes'
        expected: case when called_contract is not null then asset_balance_changes end
        type: json
    place: {op_index: id % 4096 - 1}
    not_compared:
      [details_json, details.sponsor, details.asset_id, details.source_asset_id, details.selling_asset_id,
       details.buying_asset_id, details.parameters_decoded, details.parameters_json_decoded,
       details.contract_code_hash, details.shares_received, details.reserve_a_asset_type,
       details.reserve_a_asset_code, details.reserve_a_asset_issuer, details.reserve_a_asset_id,
       details.reserve_a_deposit_amount, details.reserve_a_withdraw_amount, details.reserve_b_asset_type,
       details.reserve_b_asset_code, details.reserve_b_asset_issuer, details.reserve_b_asset_id,
       details.reserve_b_deposit_amount, details.reserve_b_withdraw_amount]

  history_trades:
    source: sdex
    operation_id: history_operation_id
    key: [history_operation_id, order]
    columns:
      history_operation_id: operation_id
      order: item_index
      ledger_closed_at: closed_at
      trade_type: {expected: "case when is_pool then 2 else 1 end", type: integer}
      selling_asset:
        served: case when selling_asset_type = 'native' then 'native' else selling_asset_code || '-' || selling_asset_issuer end
        expected: base_asset
      buying_asset:
        served: case when buying_asset_type = 'native' then 'native' else buying_asset_code || '-' || buying_asset_issuer end
        expected: quote_asset
      selling_asset_type: base_asset_type
      buying_asset_type: quote_asset_type
      # Whole units as floats. Each must be the very float nearest to the true amount.
      selling_amount: {expected: base_amount, type: float, decimals: 7}
      buying_amount: {expected: quote_amount, type: float, decimals: 7}
      selling_account_address: case when not is_pool then maker end
      selling_liquidity_pool_id: case when is_pool then maker end
      selling_liquidity_pool_id_strkey: {expected: pool_address, optional: true}
      buying_account_address: operation_source
      # stellar-etl's Parquet files hold 0 or false in place of null.
      selling_offer_id: {expected: offer_id, empty: 0}
      seller_is_exact:
        served: coalesce(cast(seller_is_exact as boolean), false)
        expected: result_type = 'path_payment_strict_receive'
        type: boolean
        optional: true
      # A buyer who leaves no offer on the book gets the operation's id plus 2^62.
      buying_offer_id: coalesce(taker_offer_id, 4611686018427387904 + operation_id)
      # A pool's price is the trade's own. An offer's comes from ledger state.
      pool_price_n:
        served: case when trade_type = 2 then price_n end
        expected: case when is_pool then quote_amount end
        optional: true
      pool_price_d:
        served: case when trade_type = 2 then price_d end
        expected: case when is_pool then base_amount end
        optional: true
    place: {op_index: history_operation_id % 4096 - 1}
    not_compared: [price_n, price_d, liquidity_pool_fee, rounding_slippage, selling_asset_id, buying_asset_id]

  # Every effect of the types created (0), credited (2), debited (3) and trade (33) belongs to one of these entries,
  # by its operation's type and source. One whose operation is not there is still counted.
  created_effects:
    <<: &effects
      table: history_effects
      joins:
        op: {table: history_operations, on: op.id = served.operation_id}
      operation_id: operation_id
      key: [operation_id, index]
      place: {op_index: operation_id % 4096 - 1}
    source: payments
    filter: served.type = 0
    write_filter: operation_type = 'create_account'
    columns:
      <<: &effect
        operation_id: operation_id
        ledger_sequence: ledger_sequence
        closed_at: closed_at
        has_own_id: {served: served.id = served.operation_id || '-' || served.index, expected: "true", type: boolean}
      index: {expected: "0", type: integer}
      type_string: "'account_created'"
      address: to_address
      address_muxed: to_muxed
      starting_balance: {served: details ->> 'starting_balance', expected: amount, type: integer, decimals: 7}

  # In a call, a transfer has two effects and any other event one.
  credited_effects:
    <<: *effects
    source: payments
    filter: served.type = 2 and coalesce(op.type, 1) not in (15, 19, 20)
    write_filter: operation_type <> 'create_account' and to_address like 'G%' and coalesce(event_type, '') <> 'burn'
    columns:
      <<: *effect
      index:
        expected: >-
          item_index + coalesce(transfers_before, 0)
          + case when operation_type = 'account_merge' or event_type = 'transfer' then 1 else 0 end
        type: integer
      type_string: "'account_credited'"
      address: to_address
      address_muxed: to_muxed
      amount: {served: details ->> 'amount', expected: amount, type: integer, decimals: 7}
      asset_type: {served: details ->> 'asset_type', expected: asset_type}
      asset_code: {served: details ->> 'asset_code', expected: asset_code}
      asset_issuer: {served: details ->> 'asset_issuer', expected: asset_issuer}
      contract_event_type: {served: details ->> 'contract_event_type', expected: event_type}

  debited_effects:
    <<: *effects
    source: payments
    filter: served.type = 3 and coalesce(op.type, 1) not in (14, 19)
    write_filter: from_address like 'G%' and coalesce(event_type, '') <> 'mint'
    columns:
      <<: *effect
      index:
        expected: >-
          coalesce(item_index + transfers_before, case when operation_type = 'account_merge' then 0 else 1 end)
        type: integer
      type_string: "'account_debited'"
      address: from_address
      address_muxed: from_muxed
      amount: {served: details ->> 'amount', expected: source_amount, type: integer, decimals: 7}
      asset_type: {served: details ->> 'asset_type', expected: source_asset_type}
      asset_code: {served: details ->> 'asset_code', expected: source_asset_code}
      asset_issuer: {served: details ->> 'asset_issuer', expected: source_asset_issuer}
      contract_event_type: {served: details ->> 'contract_event_type', expected: event_type}

  # Claimable balances and clawbacks. Only ledger state shows what a claimed balance held.
  other_credited_effects:
    <<: *effects
    source: operations
    optional: true
    filter: served.type = 2 and op.type in (15, 19, 20)
    write_filter: is_successful and type_number in (15, 19, 20)
    columns:
      <<: *effect
      index: {expected: case when type_number = 19 then 0 else 1 end, type: integer}
      type_string: "'account_credited'"
      address: operation_source
      address_muxed: operation_source_muxed
      amount:
        served: case when op.type = 19 then served.details ->> 'amount' end
        expected: case when type_number = 19 then amount end
        type: integer
        decimals: 7
      asset_type:
        served: case when op.type = 19 then served.details ->> 'asset_type' end
        expected: case when type_number = 19 then asset_type end
      asset_code:
        served: case when op.type = 19 then served.details ->> 'asset_code' end
        expected: case when type_number = 19 then asset_code end
      asset_issuer:
        served: case when op.type = 19 then served.details ->> 'asset_issuer' end
        expected: case when type_number = 19 then asset_issuer end

  other_debited_effects:
    <<: *effects
    source: operations
    optional: true
    filter: served.type = 3 and op.type in (14, 19)
    write_filter: is_successful and type_number in (14, 19)
    columns:
      <<: *effect
      index: {expected: "coalesce(claimant_count, 0) + 1", type: integer}
      type_string: "'account_debited'"
      address: coalesce(holder, operation_source)
      address_muxed: case when type_number = 19 then holder_muxed else operation_source_muxed end
      amount: {served: details ->> 'amount', expected: amount, type: integer, decimals: 7}
      asset_type: {served: details ->> 'asset_type', expected: asset_type}
      asset_code: {served: details ->> 'asset_code', expected: asset_code}
      asset_issuer: {served: details ->> 'asset_issuer', expected: asset_issuer}

  # A trade with an offer has an effect for each side, each followed by two or three effects on the offer. No
  # account can take its own offer.
  taker_trade_effects:
    <<: *effects
    source: sdex
    optional: true
    filter: served.type = 33 and served.address = op.source_account
    write_filter: not is_pool
    columns:
      <<: *effect
      index:
        expected: >-
          pools_before + case result_type when 'path_payment_strict_send' then 2 + 6 * offers_before
          when 'path_payment_strict_receive' then 2 + 8 * offers_before else 8 * offers_before end
        type: integer
      type_string: "'trade'"
      address: operation_source
      seller: {served: details ->> 'seller', expected: maker}
      offer_id: {served: details ->> 'offer_id', expected: offer_id}
      bought_amount: {served: details ->> 'bought_amount', expected: base_amount, type: integer, decimals: 7}
      bought_asset_type: {served: details ->> 'bought_asset_type', expected: base_asset_type}
      bought_asset_code: {served: details ->> 'bought_asset_code', expected: base_asset_code}
      bought_asset_issuer: {served: details ->> 'bought_asset_issuer', expected: base_asset_issuer}
      sold_amount: {served: details ->> 'sold_amount', expected: quote_amount, type: integer, decimals: 7}
      sold_asset_type: {served: details ->> 'sold_asset_type', expected: quote_asset_type}
      sold_asset_code: {served: details ->> 'sold_asset_code', expected: quote_asset_code}
      sold_asset_issuer: {served: details ->> 'sold_asset_issuer', expected: quote_asset_issuer}
      has_takers_muxed_address:
        served: coalesce(served.address_muxed, '') = coalesce(op.source_account_muxed, '')
        expected: "true"
        type: boolean

  maker_trade_effects:
    <<: *effects
    source: sdex
    optional: true
    filter: served.type = 33 and not coalesce(served.address = op.source_account, false)
    write_filter: not is_pool
    columns:
      <<: *effect
      index:
        expected: >-
          pools_before + case result_type when 'path_payment_strict_send' then 2 + 6 * offers_before
          when 'path_payment_strict_receive' then 2 + 8 * offers_before else 8 * offers_before end + 1
        type: integer
      type_string: "'trade'"
      address: maker
      seller: {served: details ->> 'seller', expected: operation_source}
      offer_id: {served: details ->> 'offer_id', expected: offer_id}
      bought_amount: {served: details ->> 'bought_amount', expected: quote_amount, type: integer, decimals: 7}
      bought_asset_type: {served: details ->> 'bought_asset_type', expected: quote_asset_type}
      bought_asset_code: {served: details ->> 'bought_asset_code', expected: quote_asset_code}
      bought_asset_issuer: {served: details ->> 'bought_asset_issuer', expected: quote_asset_issuer}
      sold_amount: {served: details ->> 'sold_amount', expected: base_amount, type: integer, decimals: 7}
      sold_asset_type: {served: details ->> 'sold_asset_type', expected: base_asset_type}
      sold_asset_code: {served: details ->> 'sold_asset_code', expected: base_asset_code}
      sold_asset_issuer: {served: details ->> 'sold_asset_issuer', expected: base_asset_issuer}
      address_muxed: {expected: "null", type: text}
      has_takers_muxed_address:
        served: coalesce(served.details ->> 'seller_muxed', '') = coalesce(op.source_account_muxed, '')
        expected: "true"
        type: boolean
    not_compared: [details.seller_muxed_id]

  # Neither of these tables has an event index, so one contract's rows in an operation are compared as a multiset.
  token_transfers_raw:
    source: token_transfers
    ledger: ledger_sequence
    key: [transaction_hash, operation_id, contract_id]
    columns:
      transaction_hash: tx_hash
      transaction_id: transaction_id
      operation_id: {expected: operation_id, empty: 0}
      closed_at: closed_at
      contract_id: contract_id
      event_topic: event_name
      from: from_address
      to: to_address
      amount_raw: amount
      asset:
        expected: >-
          case when asset = 'native' then asset when length(asset) <= 61 then 'credit_alphanum4:' || replace(asset, '-', ':')
          else 'credit_alphanum12:' || replace(asset, '-', ':') end
        type: text
      asset_type:
        expected: >-
          case when asset = 'native' then asset when length(asset) <= 61 then 'credit_alphanum4'
          when asset is not null then 'credit_alphanum12' end
        type: text
      asset_code: {expected: "split_part(nullif(asset, 'native'), '-', 1)", type: text}
      asset_issuer: {expected: "split_part(asset, '-', 2)", type: text}
      # stellar-etl writes 0 for a memo that is no number.
      to_muxed_id: case when to_muxed_id is not null then coalesce(to_muxed_number, 0) end
    place: {op_index: operation_id % 4096 - 1}
    not_compared: [amount, to_muxed]

  history_contract_events:
    source: contract_events
    # Diagnostic events, and the diagnostic copies of a call's events, belong to no operation. Nor do fees, which are
    # the lumen contract's events named `fee`.
    filter: >-
      coalesce(operation_id, 0) <> 0 or (cast(type as text) = '1' and topics ->> 0 = 'AAAADwAAAANmZWUA' and contract_id in (
      'CAS3J7GYLGXMF6TDJBBYYSE3HQ6BBSMLNUQ34T6TZMYMW2EVH34XOWMA', 'CDLZFC3SYJYDZT7K67VZ75HPJVIEUVNIXF47ZG2FB2RMQQVU2HHGCYSC',
      'CB64D3G7SM2RTH6JSGG34DDTFTQ5CFDKVDZJZSODMCX4NJ2HV2KN7OHT'))
    gated_by: contract_id
    ledger: ledger_sequence
    key: [transaction_hash, operation_id, contract_id]
    columns:
      transaction_hash: tx_hash
      operation_id: {expected: operation_id, empty: 0}
      closed_at: closed_at
      contract_id: contract_id
      topics: topics
      # A JSON string, which some exports leave quoted.
      data: {served: "replace(cast(data as text), '\"', '')", expected: value}
      transaction_id: {expected: transaction_id, optional: true}
      successful: {expected: is_successful, optional: true}
      type: case event_type when 'system' then 0 else 1 end
      type_string:
        expected: "'ContractEventType' || upper(left(event_type, 1)) || substring(event_type, 2)"
        optional: true
    place: {op_index: operation_id % 4096 - 1}
    not_compared: [topics_decoded, data_decoded, contract_event_xdr, in_successful_contract_call]
