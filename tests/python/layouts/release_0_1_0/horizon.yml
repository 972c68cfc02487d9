# Horizon's database. A trade's base is whichever asset has the lower id in history_assets, so every
# row is first turned to the seller's side. The casts give a type to columns that a CSV file may leave empty.
name: horizon
revision: stellar-horizon 3178d0a

tables:
  history_trades:
    source: sdex
    rows: trade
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
      history_operation_id: ledger_sequence * 4294967296 + (tx_index + 1) * 4096 + op_index + 1
      order: {served: '"order"', expected: item_index}
      ledger_closed_at: closed_at
      trade_type: {expected: "case when is_pool = 'true' then 2 else 1 end", type: integer}
      sold_asset:
        served: case when sold.asset_type = 'native' then 'native' else sold.asset_code || '-' || sold.asset_issuer end
        expected: base_asset
      bought_asset:
        served: case when bought.asset_type = 'native' then 'native' else bought.asset_code || '-' || bought.asset_issuer end
        expected: quote_asset
      sold_amount:
        served: case when cast(base_is_seller as boolean) then base_amount else counter_amount end
        expected: base_amount
      bought_amount:
        served: case when cast(base_is_seller as boolean) then counter_amount else base_amount end
        expected: quote_amount
      seller: {served: "coalesce(seller.address, pool.liquidity_pool_id)", expected: maker}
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
        expected: coalesce(taker_offer_id, 4611686018427387904 + ledger_sequence * 4294967296 + (tx_index + 1) * 4096 + op_index + 1)
    place: {op_index: history_operation_id % 4096 - 1}
    not_compared: [price_n, price_d, base_is_exact, liquidity_pool_fee, rounding_slippage]
