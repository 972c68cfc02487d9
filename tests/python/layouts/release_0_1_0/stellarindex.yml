# The Postgres tables of StellarIndex. `ingested_at` and `derive_generation`, which every table has,
# describe the write and not the chain, so they are never compared.
name: stellarindex
revision: October 2026

registries:
  protocol_contracts: {source: source, contract_id: contract_id}
  soroswap_pairs: {source: "'soroswap'", contract_id: pair_strkey, token_0: token0_strkey, token_1: token1_strkey}
  sushiswap_v3_pools: {source: "'sushiswap_v3'", contract_id: pool_id, token_0: token0, token_1: token1}
cursor:
  table: ingestion_cursors
  filter: source = 'ledgerstream' and coalesce(sub_source, '') = ''
  ledger: last_ledger
  written_at: last_updated
ingest_log: ledger_ingest_log
source_columns: {trades: source, oracle_updates: source}

# Off-chain rows share two tables with on-chain ones, and name ledger 0.
feeds:
  trades:
    table: trades
    filter: &off_chain ledger = '0' or ledger is null
    observed_at: ts
    written_at: ingested_at
    max_age_minutes: 240
    max_silence_minutes: 30
  oracle:
    table: oracle_updates
    filter: *off_chain
    observed_at: ts
    written_at: ingested_at
    max_age_minutes: 180
    limits: {ecb: {max_age_minutes: 5760}, tiingo: {max_age_minutes: 5760}}
  # Daily rates, whose limit covers a weekend.
  fx: {table: fx_quotes, observed_at: bucket, written_at: observed_at, max_age_minutes: 4560}

tables:
  # Trades. The key has no event or atom index, so those are packed into op_index.
  sdex_trades:
    table: trades
    source: sdex
    rows: trade
    # Trades with one zero amount are stored for recent ledgers only, so both sides leave them out.
    filter: source = 'sdex' and coalesce(base_amount <> '0', true) and coalesce(quote_amount <> '0', true)
    write_filter: base_amount > 0 and quote_amount > 0 and base_asset <> quote_asset and has_plain_codes = 'true'
    key: &packed_key [tx_hash, op_index]
    columns: &trade
      tx_hash: tx_hash
      op_index: op_index * 1024 + item_index
      ts: closed_at
      base_asset: base_asset
      quote_asset: quote_asset
      base_amount: base_amount
      quote_amount: quote_amount
      taker: operation_source
      maker: maker
    place: &item_place {op_index: "div(op_index, 1024)"}
    not_compared: &enrichment [usd_volume, routed_via]
  amm_trades:
    table: trades
    source: [soroswap, aquarius, phoenix, comet, sushiswap_v3]
    rows: trade
    filter: source = '{source}'
    write_filter: base_amount > 0 and quote_amount > 0 and base_asset <> quote_asset
    key: *packed_key
    columns: {<<: *trade, op_index: op_index * 65536 + event_index, taker: taker}
    place: {op_index: "div(op_index, 65536)", event_index: op_index % 65536}
    not_compared: *enrichment

  # Soroswap
  soroswap_liquidity:
    source: soroswap
    rows: liquidity
    key: &event_key [tx_hash, op_index, event_index]
    columns:
      <<: &event
        <<: &position {tx_hash: tx_hash, op_index: op_index, event_index: event_index}
        ledger_close_time: closed_at
      pair: contract_id
      action: event_name
      provider: provider
      token_0: token_0
      token_1: token_1
      amount_0: amount_0
      amount_1: amount_1
      liquidity: liquidity
      new_reserve_0: new_reserve_0
      new_reserve_1: new_reserve_1
    not_compared: [direction]
  soroswap_skim_events:
    source: soroswap
    rows: skim
    key: *event_key
    columns:
      <<: &contract_event {<<: *event, contract_id: contract_id}
      amount_0: amount_0
      amount_1: amount_1
      to_address: to_address
  soroswap_router_swaps:
    source: soroswap-router
    rows: swap
    key: [tx_hash, op_index]
    columns:
      tx_hash: tx_hash
      op_index: op_index
      ledger_close_time: closed_at
      function_name: event_name
      recipient: recipient
      path: path
      amount_in: amount_in
      amount_out: amount_out
    not_compared: [call_sig, call_path, call_depth, call_kind, contract_id, deadline_ts, op_source, tx_source]

  # Aquarius
  aquarius_reserves: &reserves
    source: aquarius
    rows: reserve
    write_filter: event_name = 'update_reserves'
    key: &token_key [tx_hash, op_index, event_index, token_index]
    columns: {<<: *contract_event, token_index: item_index, reserve: reserve}
  aquarius_reserves_sync:
    <<: *reserves
    write_filter: event_name = 'reserves_sync'
    columns: {<<: *contract_event, token_index: item_index, reserve_synced: reserve}
  aquarius_liquidity:
    source: aquarius
    rows: liquidity
    key: *token_key
    columns:
      <<: *contract_event
      token_index: item_index
      action: replace(event_name, '_liquidity', '')
      token: token
      amount: amount
      shares: case when item_index = 0 then shares end
  aquarius_protocol_fee:
    source: aquarius
    rows: protocol_fee
    key: *event_key
    columns:
      <<: *contract_event
      kind: event_name
      fee_protocol0_new: fee_protocol0_new
      fee_protocol0_old: fee_protocol0_old
      fee_protocol1_new: fee_protocol1_new
      fee_protocol1_old: fee_protocol1_old
      token: token
      recipient: recipient
      amount: amount
  aquarius_kill_switches:
    source: aquarius
    rows: kill_switch
    key: *event_key
    columns: {<<: *contract_event, action: event_name}
  aquarius_rewards_events:
    source: aquarius
    rows: reward
    key: *event_key
    columns:
      <<: &named_event {<<: *contract_event, event_kind: event_name}
      user_address: user_address
      amount: amount
    not_compared: [attributes]
  aquarius_admin:
    source: aquarius
    rows: admin
    key: *event_key
    columns: {<<: *named_event, target: target}
    not_compared: [admin, attributes]

  # Phoenix
  phoenix_liquidity:
    source: phoenix
    rows: liquidity
    key: *event_key
    columns:
      <<: &pool_event {<<: *event, pool: contract_id}
      action: event_name
      sender: sender
      token_a: token_a
      token_b: token_b
      amount_a: amount_a
      amount_b: amount_b
      shares_amount: shares_amount
  phoenix_stake_events:
    source: phoenix
    rows: stake
    key: *event_key
    columns: {<<: *event, stake_contract: contract_id, action: event_name, user_addr: user_address, lp_token: token, amount: amount}
  phoenix_initialize:
    source: phoenix
    rows: initialize
    key: *event_key
    columns: {<<: *pool_event, token_slot: "replace(event_name, 'token_', '')", token: token}
  phoenix_admin_events:
    source: phoenix
    rows: admin
    key: *event_key
    columns: {<<: *pool_event, admin_action: event_name, admin: admin}
    not_compared: [value]

  # Watched tokens
  sep41_transfers:
    source: sep41_transfers
    rows: transfer
    gated_by: contract_id
    key: *event_key
    columns:
      <<: *named_event
      from_addr: from_address
      to_addr: to_address
      amount: amount
      live_until_ledger: live_until_ledger
      authorized: authorized
  sep41_supply_events:
    source: sep41_supply
    rows: supply
    gated_by: contract_id
    key: *event_key
    columns: {<<: *position, observed_at: closed_at, contract_id: contract_id, event_kind: event_name, counterparty: counterparty, amount: amount}

  # Oracles
  reflector_prices:
    table: oracle_updates
    source: [reflector-dex, reflector-cex, reflector-fx]
    rows: price
    filter: source = '{source}'
    write_filter: price > 0
    key: *packed_key
    columns: &price
      tx_hash: tx_hash
      op_index: (op_index * 64 + event_index) * 1024 + item_index
      # An oracle time before 2001, or over a day ahead, gives way to the close time.
      ts:
        expected: case when priced_at between 1000000000000 and closed_at + 86400000 then priced_at else closed_at end
        type: time
      asset: >-
        case
        when symbol in (
        'AED', 'ALL', 'ARS', 'AUD', 'AWG', 'BAM', 'BBD', 'BDT', 'BGN', 'BHD', 'BIF', 'BND', 'BOB', 'BRL', 'BSD',
        'BWP', 'BZD', 'CAD', 'CDF', 'CHF', 'CLP', 'CNH', 'CNY', 'COP', 'CRC', 'CUP', 'CVE', 'CYP', 'CZK', 'DJF',
        'DKK', 'DOP', 'DZD', 'EEK', 'EGP', 'ETB', 'EUR', 'FJD', 'GBP', 'GHS', 'GMD', 'GNF', 'GTQ', 'GYD', 'HKD',
        'HNL', 'HRK', 'HTG', 'HUF', 'IDR', 'ILS', 'INR', 'IQD', 'ISK', 'JMD', 'JPY', 'KES', 'KHR', 'KMF', 'KRW',
        'KWD', 'KYD', 'KZT', 'LAK', 'LBP', 'LKR', 'LRD', 'LSL', 'LTL', 'LVL', 'LYD', 'MAD', 'MDL', 'MGA', 'MKD',
        'MOP', 'MTL', 'MUR', 'MVR', 'MWK', 'MXN', 'MYR', 'MZN', 'NAD', 'NGN', 'NIO', 'NOK', 'NPR', 'NZD', 'OMR',
        'PAB', 'PEN', 'PGK', 'PHP', 'PKR', 'PLN', 'PYG', 'QAR', 'ROL', 'RON', 'RSD', 'RUB', 'RWF', 'SAR', 'SCR',
        'SDG', 'SEK', 'SGD', 'SIT', 'SKK', 'SOS', 'SVC', 'SZL', 'THB', 'TJS', 'TMT', 'TND', 'TRL', 'TRY', 'TTD',
        'TWD', 'TZS', 'UAH', 'UGX', 'USD', 'UYU', 'UZS', 'VES', 'VND', 'XPF', 'YER', 'ZAR', 'ZMW'
        ) then 'fiat:' || symbol
        when symbol in (
        'ADA', 'ATOM', 'AVAX', 'BCH', 'BNB', 'BTC', 'DAI', 'DASH', 'DOGE', 'DOT', 'ETH', 'EURC', 'EUROB', 'EUROC',
        'LINK', 'LTC', 'MATIC', 'MXNe', 'NEAR', 'PYUSD', 'SHIB', 'SOL', 'SolvBTC', 'SolvBTC_FUNDAMENTAL',
        'SolvBTC_FUNDAMENTAL_USD', 'TON', 'TRX', 'UNI', 'USDC', 'USDP', 'USDT', 'USDT0', 'USDe', 'XLM', 'XRP',
        'sUSDe', 'savUSD_FUNDAMENTAL'
        ) then 'crypto:' || symbol
        when symbol in (
        'BENJI', 'CETES', 'GILTS', 'KTB', 'SPXU', 'TESOURO', 'USDY', 'USST', 'USTRY', 'XAU', 'XAUm', 'deJAAA',
        'deJTRSY', 'iBENJI'
        ) then 'rwa:' || symbol
        when length(symbol) = 56 then symbol
        else 'raw:' || symbol
        end
      quote: case when source = 'reflector-dex' then 'CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75' else 'fiat:USD' end
      price: price
      decimals: {expected: "14", type: integer}
    place: &price_place {op_index: "div(op_index, 65536)", event_index: "div(op_index, 1024) % 64"}
    not_compared: &observation [contract_id, observer]
  band_prices:
    table: oracle_updates
    source: band
    rows: price
    filter: source = 'band'
    # The contract ignores a relay that is an hour or more ahead. A forced one is stored at the close time.
    write_filter: >-
      is_top_level = 'true' and price > 0 and symbol <> 'USD'
      and (event_name = 'force_relay' or priced_at between 1000000000000 and closed_at + 3599999)
    key: *packed_key
    columns:
      <<: *price
      op_index: op_index * 1024 + item_index
      ts:
        expected: case when priced_at between 1000000000000 and closed_at + 3599999 then priced_at else closed_at end
        type: time
      quote: "'fiat:USD'"
      decimals: {expected: "9", type: integer}
    place: *item_place
    not_compared: *observation
  redstone_prices:
    table: oracle_updates
    source: redstone
    rows: price
    filter: source = 'redstone'
    write_filter: price > 0 and not (symbol = 'MXNe' and price > 20000000000000000)
    key: *packed_key
    columns:
      <<: *price
      asset: >-
        case
        when symbol in (
        'BTC', 'ETH', 'EUROB', 'EUROC', 'MXNe', 'PYUSD', 'SolvBTC', 'SolvBTC.BBN_FUNDAMENTAL',
        'SolvBTC.BBN_FUNDAMENTAL/USD', 'SolvBTC_FUNDAMENTAL', 'SolvBTC_FUNDAMENTAL/USD', 'USDC', 'USDT0', 'USDe',
        'XLM', 'sUSDe', 'savUSD_FUNDAMENTAL'
        ) then 'crypto:' || replace(symbol, '/', '_')
        when symbol = 'EUROC/EUR' then 'crypto:EUROC'
        when symbol in (
        'BENJI_ETHEREUM_FUNDAMENTAL', 'CETES', 'GILTS', 'KTB', 'SPXU', 'TESOURO', 'USDY_FUNDAMENTAL/USD',
        'USST_FUNDAMENTAL', 'USTRY', 'XAUm_FUNDAMENTAL/USD', 'deJAAA_FUNDAMENTAL/USD', 'deJTRSY_FUNDAMENTAL/USD',
        'iBENJI_ETHEREUM_FUNDAMENTAL'
        ) then 'rwa:' || replace(replace(replace(symbol, '/USD', ''), '_FUNDAMENTAL', ''), '_ETHEREUM', '')
        when symbol = 'earnUSDC_FUNDAMENTAL' then 'CCL3WITWFFXIHV2I52ECV5DPIEOFSTU3PBPR53ILPLF2IP5KHECXRUTY'
        else 'raw:' || symbol
        end
      quote: >-
        case
        when symbol like '%/EUR' then 'fiat:EUR'
        when symbol = 'SolvBTC_FUNDAMENTAL' then 'crypto:BTC'
        when symbol = 'SolvBTC.BBN_FUNDAMENTAL' then 'crypto:SolvBTC'
        else 'fiat:USD'
        end
      # MXNe is published as pesos per dollar, and stored as its inverse, rounded half up. No zero is stored.
      price:
        expected: >-
          case when symbol = 'MXNe' and price between 1 and 20000000000000000
          then cast(div(10000000000000000 + div(cast(price as bigint), 2), cast(price as bigint)) as text)
          else cast(price as text) end
        type: wide_integer
      decimals: {expected: "8", type: integer}
    place: *price_place
    not_compared: *observation

  # Comet and SushiSwap liquidity
  comet_liquidity:
    source: comet
    rows: liquidity
    key: *event_key
    columns: {<<: *named_event, caller: caller, token: token, amount: amount, pool_amount_in: pool_amount_in}
    not_compared: [direction]
  sushiswap_v3_position_events:
    source: sushiswap_v3
    rows: position
    key: *event_key
    columns:
      <<: *pool_event
      action: event_name
      owner: owner
      sender: sender
      recipient: recipient
      token_0: token_0
      token_1: token_1
      tick_lower: tick_lower
      tick_upper: tick_upper
      liquidity: liquidity
      amount_0: amount_0
      amount_1: amount_1

  # Blend
  blend_positions:
    source: blend
    rows: position
    key: *event_key
    columns:
      <<: *pool_event
      event_kind: event_name
      asset: asset
      user_address: user_address
      token_amount: token_amount
      b_or_d_amount: reserve_token_amount
      counterparty: counterparty
  blend_auctions:
    source: blend
    rows: auction
    key: *event_key
    columns:
      <<: *position
      ts: closed_at
      pool: contract_id
      event_kind: replace(event_name, '_auction', '')
      auction_type: auction_type
      # A V1 new_auction names no user and no share: it is always the whole of the V1 backstop's.
      user_address: coalesce(user_address, 'CAO3AGAMZVRMHITL36EJ2VZQWKYRPWMQAPDQD5YEOF3GIF7T44U4JAL3')
      percent: {expected: "case when event_name = 'new_auction' then coalesce(percent, 100) end", type: integer}
      filler: filler
      fill_percent: fill_percent
      block: block
    not_compared: [bid, lot]
  blend_emissions:
    source: blend
    rows: emission
    key: *event_key
    columns: {<<: *pool_event, event_kind: event_name, asset: asset, user_address: user_address, amount: amount}
    not_compared: [attributes]
  blend_admin:
    source: blend
    rows: admin
    key: *event_key
    columns: {<<: *named_event, admin: admin, asset: asset, target: target}
    not_compared: [attributes]
  blend_backstop_events:
    source: blend_backstop
    rows: event
    key: *event_key
    columns:
      <<: *named_event
      pool: pool
      user_address: user_address
      amount: amount
      amount2: coalesce(shares, pool_emissions)
    not_compared: [attributes]
  blend_emitter_events:
    source: blend_emitter
    rows: event
    write_filter: event_name <> 'del_swap'
    key: [tx_hash, op_index, event_index, recipient_index]
    columns:
      <<: *named_event
      recipient_index: item_index
      backstop_id: backstop
      recipient: recipient
      amount: amount
      new_backstop: new_backstop
      new_backstop_token: new_backstop_token
      unlock_time: unlock_time

  # Vaults
  defindex_flows:
    source: defindex
    rows: flow
    key: *event_key
    columns:
      <<: *contract_event
      layer: layer
      direction: event_name
      actor: actor
      amount: amount
      amounts_vec: amounts
      df_tokens: shares
  defindex_fees:
    source: defindex
    rows: fee
    key: [tx_hash, op_index, event_index, fee_index]
    columns: {<<: *contract_event, fee_index: item_index, token: token, amount: amount}
  defindex_admin_events:
    source: defindex
    rows: admin
    key: *event_key
    columns: {<<: *named_event, caller: caller, strategy: strategy, new_address: new_address, amount: amount}
  upshift_vault_events:
    source: upshift
    rows: event
    key: *event_key
    columns:
      <<: *named_event
      caller: caller
      receiver: receiver
      owner: owner
      assets: assets
      shares: shares
      old_amount: old_amount
      new_amount: new_amount

  # Bridges
  cctp_events:
    source: cctp
    rows: event
    key: *event_key
    columns:
      <<: &bridge_event {<<: *position, ts: closed_at, contract_id: contract_id}
      event_type: event_name
      amount: amount
      fee: fee
      token: token
      counterparty_domain: remote_domain
    not_compared: [attributes]
  rozo_events:
    source: rozo
    rows: event
    key: *event_key
    columns:
      <<: *bridge_event
      event_type: replace(event_name, '_event', '')
      amount: amount
      destination: destination
      from_addr: from_address
      memo: memo
      token: token

  # Sorocredit
  credit_positions:
    source: sorocredit
    rows: position
    key: *event_key
    columns:
      <<: &credit_event {<<: *event, collateral_contract: collateral_contract}
      position_uuid: case when position_name like 'Collateral-%' then substring(position_name, 12) else position_name end
      position_name: position_name
      owner: owner
  credit_statements:
    source: sorocredit
    rows: statement
    key: *event_key
    columns:
      <<: &statement {<<: *credit_event, statement_uuid: statement_uuid, position_uuid: position_uuid}
      amount: amount
      statement_time:
        expected: case when statement_time between 1000000000000 and closed_at + 86400000 then statement_time else closed_at end
        type: time
  credit_settlements:
    source: sorocredit
    rows: settlement
    key: *event_key
    columns: {<<: *statement, settler_account: settler, debt_asset: debt_asset, settled_amount: settled_amount}
    not_compared: [attributes]
  credit_events:
    source: sorocredit
    rows: event
    key: *event_key
    columns:
      <<: *credit_event
      event_type: >-
        case event_name
        when 'Withdrawal' then 'withdrawal'
        when 'SupportedAssetAdded' then 'supported_asset_added'
        when 'BeaconUpdated' then 'beacon_updated'
        when 'CollateralHashUpdated' then 'collateral_hash_updated'
        when 'TreasuryUpdated' then 'treasury_updated'
        end
      asset: asset
      account: account
      amount: amount
    not_compared: [attributes]
