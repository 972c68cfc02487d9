# Horizon's database.
name: horizon
revision: stellar-horizon 2abda012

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
    not_compared: [created_at, updated_at, importer_version]

  history_transactions:
    source: transactions
    ledger: ledger_sequence
    key: id
    columns:
      id: transaction_id
      transaction_hash: tx_hash
      application_order: tx_index + 1
      account: account
      account_sequence: sequence_number
      max_fee: max_fee
      fee_charged: fee_charged
      operation_count: operation_count
      successful: is_successful
      tx_envelope: {expected: envelope_xdr, optional: true}
      tx_result: result_xdr
      signatures: signatures
      memo_type: memo_type
      memo: coalesce(encode(memo_hash, 'base64'), without_nul(utf8(memo)))
      # An int8range, so its maximum is capped, and one that holds no second is empty.
      time_bounds:
        expected: >-
          case when max_time = 0 then '[' || min_time || ',)' when min_time = max_time then 'empty'
          else '[' || min_time || ',' || least(max_time, 9223372036854775807) || ')' end
        type: text
      ledger_bounds:
        expected: "'[' || min_ledger || ',' || coalesce(cast(nullif(max_ledger, 0) as text), '') || ')'"
        type: text
      min_account_sequence: min_sequence_number
      min_account_sequence_age: min_sequence_age
      min_account_sequence_ledger_gap: min_sequence_ledger_gap
      extra_signers: extra_signers
      account_muxed: account_muxed
      fee_account: fee_account
      fee_account_muxed: fee_account_muxed
      new_max_fee: fee_bump_max_fee
      inner_transaction_hash: inner_hash
      inner_signatures: inner_signatures
    not_compared: [created_at, updated_at, tx_meta, tx_fee_meta]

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
      application_order: op_index + 1
      is_payment:
        served: coalesce(cast(is_payment as boolean), false)
        expected: type_number in (0, 1, 2, 8, 13) or coalesce(asset_balance_changes, '[]') <> '[]'
        type: boolean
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
        type: integer
        decimals: 7
      amount:
        served: details ->> 'amount'
        expected: >-
          case when type_number = 13 then coalesce(amount, 0) when type_number not in (0, 8, 23) then amount end
        type: integer
        decimals: 7
      source_asset_type: {served: details ->> 'source_asset_type', expected: source_asset_type}
      source_asset_code: {served: details ->> 'source_asset_code', expected: source_asset_code}
      source_asset_issuer: {served: details ->> 'source_asset_issuer', expected: source_asset_issuer}
      source_amount:
        served: details ->> 'source_amount'
        expected: case when type_number in (2, 13) then coalesce(source_amount, 0) end
        type: integer
        decimals: 7
      source_max: {served: details ->> 'source_max', expected: source_max, type: integer, decimals: 7}
      destination_min: {served: details ->> 'destination_min', expected: destination_min, type: integer, decimals: 7}
      path: {served: details ->> 'path', expected: path}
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
        type: integer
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
      limit: {served: details ->> 'limit', expected: trust_limit, type: integer, decimals: 7}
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
      # Horizon misspells one flag.
      set_flags_s:
        served: details ->> 'set_flags_s'
        expected: replace(set_flag_names, 'liabilities', 'liabilites')
        type: array
      clear_flags_s:
        served: details ->> 'clear_flags_s'
        expected: replace(clear_flag_names, 'liabilities', 'liabilites')
        type: array
      # Claimable balances and sponsorships.
      claimants: {served: details ->> 'claimants', expected: claimants}
      balance_id:
        served: details ->> 'balance_id'
        expected: case when type_number <> 18 then balance_id end
        type: hex
      claimable_balance_id:
        served: details ->> 'claimable_balance_id'
        expected: case when type_number = 18 then balance_id end
        type: hex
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
      # Liquidity pools.
      liquidity_pool_id:
        served: details ->> 'liquidity_pool_id'
        expected: case when coalesce(revoked_type, '') <> 'trustline' then pool_id end
        type: hash
      max_amount_a:
        served: details -> 'reserves_max' -> 0 ->> 'amount'
        expected: max_amount_a
        type: integer
        decimals: 7
      max_amount_b:
        served: details -> 'reserves_max' -> 1 ->> 'amount'
        expected: max_amount_b
        type: integer
        decimals: 7
      min_amount_a:
        served: details -> 'reserves_min' -> 0 ->> 'amount'
        expected: min_amount_a
        type: integer
        decimals: 7
      min_amount_b:
        served: details -> 'reserves_min' -> 1 ->> 'amount'
        expected: min_amount_b
        type: integer
        decimals: 7
      min_price:
        served: details ->> 'min_price'
        expected: div(20000000 * min_price_n + min_price_d, 2 * nullif(min_price_d, 0))
        type: integer
        decimals: 7
      min_price_n: {served: details -> 'min_price_r' ->> 'n', expected: min_price_n}
      min_price_d: {served: details -> 'min_price_r' ->> 'd', expected: min_price_d}
      max_price:
        served: details ->> 'max_price'
        expected: div(20000000 * max_price_n + max_price_d, 2 * nullif(max_price_d, 0))
        type: integer
        decimals: 7
      max_price_n: {served: details -> 'max_price_r' ->> 'n', expected: max_price_n}
      max_price_d: {served: details -> 'max_price_r' ->> 'd', expected: max_price_d}
      shares:
        served: details ->> 'shares'
        expected: case when type_number = 23 then amount end
        type: integer
        decimals: 7
      # Soroban.
      function:
        served: lower(details ->> 'function')
        expected: "'hostfunctiontypehostfunctiontype' || replace(host_function, '_', '')"
      parameters: {served: details ->> 'parameters', expected: parameters}
      address: {served: details ->> 'address', expected: deployer}
      extend_to: {served: details ->> 'extend_to', expected: extend_to}
      salt: {served: details ->> 'salt', expected: salt}
      asset_balance_changes:
        served: details ->> 'asset_balance_changes'
        expected: nullif(asset_balance_changes, '[]')
        type: json
    place: {op_index: id % 4096 - 1}
    not_compared:
      [details.sponsor, details.reserves_deposited, details.reserves_received, details.shares_received,
       details.reserves_max.asset, details.reserves_min.asset]

  # A trade's base is whichever asset has the lower id in history_assets, so every row is first turned to the
  # seller's side. The casts give a type to columns that a CSV file may leave empty.
  history_trades:
    source: sdex
    joins:
      sold:
        table: history_assets
        on: sold.id = case when cast(base_is_seller as boolean) then base_asset_id else counter_asset_id end
      bought:
        table: history_assets
        on: bought.id = case when cast(base_is_seller as boolean) then counter_asset_id else base_asset_id end
      seller:
        table: history_accounts
        on: >-
          seller.id = case when cast(base_is_seller as boolean)
          then cast(base_account_id as bigint) else cast(counter_account_id as bigint) end
      buyer:
        table: history_accounts
        on: >-
          buyer.id = case when cast(base_is_seller as boolean)
          then cast(counter_account_id as bigint) else cast(base_account_id as bigint) end
      pool:
        table: history_liquidity_pools
        on: >-
          pool.id = case when cast(base_is_seller as boolean)
          then cast(base_liquidity_pool_id as bigint) else cast(counter_liquidity_pool_id as bigint) end
    operation_id: history_operation_id
    key: [history_operation_id, order]
    columns:
      history_operation_id: operation_id
      order: item_index
      ledger_closed_at: closed_at
      trade_type: {expected: "case when is_pool then 2 else 1 end", type: integer}
      sold_asset:
        served: case when sold.asset_type = 'native' then 'native' else sold.asset_code || '-' || sold.asset_issuer end
        expected: base_asset
      bought_asset:
        served: case when bought.asset_type = 'native' then 'native' else bought.asset_code || '-' || bought.asset_issuer end
        expected: quote_asset
      sold_asset_type: {served: sold.asset_type, expected: base_asset_type}
      bought_asset_type: {served: bought.asset_type, expected: quote_asset_type}
      sold_amount:
        served: case when cast(base_is_seller as boolean) then base_amount else counter_amount end
        expected: base_amount
      bought_amount:
        served: case when cast(base_is_seller as boolean) then counter_amount else base_amount end
        expected: quote_amount
      seller: {served: "concat(seller.address, pool.liquidity_pool_id)", expected: maker}
      buyer: {served: buyer.address, expected: operation_source}
      seller_offer_id:
        served: >-
          case when cast(base_is_seller as boolean)
          then cast(base_offer_id as bigint) else cast(counter_offer_id as bigint) end
        expected: offer_id
      # A buyer who leaves no offer on the book gets the operation's id plus 2^62.
      buyer_offer_id:
        served: >-
          case when cast(base_is_seller as boolean)
          then cast(counter_offer_id as bigint) else cast(base_offer_id as bigint) end
        expected: coalesce(taker_offer_id, 4611686018427387904 + operation_id)
      buyer_pool_id:
        served: >-
          case when cast(base_is_seller as boolean) then cast(counter_liquidity_pool_id as bigint)
          else cast(base_liquidity_pool_id as bigint) end
        expected: "null"
        type: integer
      seller_is_exact:
        served: cast(base_is_exact as boolean) = cast(base_is_seller as boolean)
        expected: case when result_type like 'path%' then result_type = 'path_payment_strict_receive' end
        type: boolean
        optional: true
      # A pool's price is the trade's own. An offer's comes from ledger state.
      pool_price_n:
        served: >-
          case when trade_type = 2 then case when cast(base_is_seller as boolean) then price_n else price_d end end
        expected: case when is_pool then quote_amount end
        optional: true
      pool_price_d:
        served: >-
          case when trade_type = 2 then case when cast(base_is_seller as boolean) then price_d else price_n end end
        expected: case when is_pool then base_amount end
        optional: true
    place: {op_index: history_operation_id % 4096 - 1}
    not_compared: [price_n, price_d, liquidity_pool_fee, rounding_slippage]

  # Every effect of the types created (0), credited (2), debited (3) and trade (33) belongs to one of these entries,
  # by its operation's type and source. One whose operation is not there is still counted. Only the creation of an
  # account by a call is left out, since it takes ledger state to tell.
  created_effects:
    <<: &effects
      table: history_effects
      joins:
        account: {table: history_accounts, on: account.id = served.history_account_id}
        op: {table: history_operations, on: op.id = served.history_operation_id}
      operation_id: history_operation_id
      key: [history_operation_id, order]
      place: {op_index: history_operation_id % 4096 - 1}
    source: payments
    filter: served.type = 0 and coalesce(op.type, 0) <> 24
    write_filter: operation_type = 'create_account'
    columns:
      <<: &effect {history_operation_id: operation_id}
      order: {expected: "1", type: integer}
      address: {served: account.address, expected: to_address}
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
      order:
        expected: >-
          item_index + coalesce(transfers_before, 0) + 1
          + case when operation_type = 'account_merge' or event_type = 'transfer' then 1 else 0 end
        type: integer
      address: {served: account.address, expected: to_address}
      address_muxed: to_muxed
      amount: {served: details ->> 'amount', expected: amount, type: integer, decimals: 7}
      asset_type: {served: details ->> 'asset_type', expected: asset_type}
      asset_code: {served: details ->> 'asset_code', expected: asset_code}
      asset_issuer: {served: details ->> 'asset_issuer', expected: asset_issuer}

  debited_effects:
    <<: *effects
    source: payments
    filter: served.type = 3 and coalesce(op.type, 1) not in (14, 19)
    write_filter: from_address like 'G%' and coalesce(event_type, '') <> 'mint'
    columns:
      <<: *effect
      order:
        expected: >-
          coalesce(item_index + transfers_before + 1, case when operation_type = 'account_merge' then 1 else 2 end)
        type: integer
      address: {served: account.address, expected: from_address}
      address_muxed: from_muxed
      amount: {served: details ->> 'amount', expected: source_amount, type: integer, decimals: 7}
      asset_type: {served: details ->> 'asset_type', expected: source_asset_type}
      asset_code: {served: details ->> 'asset_code', expected: source_asset_code}
      asset_issuer: {served: details ->> 'asset_issuer', expected: source_asset_issuer}

  # Claimable balances and clawbacks. Only ledger state shows what a claimed balance held.
  other_credited_effects:
    <<: *effects
    source: operations
    optional: true
    filter: served.type = 2 and op.type in (15, 19, 20)
    write_filter: is_successful and type_number in (15, 19, 20)
    columns:
      <<: *effect
      order: {expected: case when type_number = 19 then 1 else 2 end, type: integer}
      address: {served: account.address, expected: operation_source}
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
      order: {expected: "coalesce(claimant_count, 0) + 2", type: integer}
      address: {served: account.address, expected: "coalesce(holder, operation_source)"}
      address_muxed: case when type_number = 19 then holder_muxed else operation_source_muxed end
      amount: {served: details ->> 'amount', expected: amount, type: integer, decimals: 7}
      asset_type: {served: details ->> 'asset_type', expected: asset_type}
      asset_code: {served: details ->> 'asset_code', expected: asset_code}
      asset_issuer: {served: details ->> 'asset_issuer', expected: asset_issuer}

  # A trade with an offer has an effect for each side. No account can take its own offer.
  taker_trade_effects:
    <<: *effects
    source: sdex
    optional: true
    filter: served.type = 33 and account.address = op.source_account
    write_filter: not is_pool
    columns:
      <<: *effect
      order:
        expected: case when result_type like 'path%' then 2 else 0 end + pools_before + 2 * offers_before + 1
        type: integer
      address: {served: account.address, expected: operation_source}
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
    filter: served.type = 33 and not coalesce(account.address = op.source_account, false)
    write_filter: not is_pool
    columns:
      <<: *effect
      order:
        expected: case when result_type like 'path%' then 2 else 0 end + pools_before + 2 * offers_before + 2
        type: integer
      address: {served: account.address, expected: maker}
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
