extends: stellarindex
tables:
  defindex_admin_events: null
  reflector_prices:
    columns: {quote: "'fiat:USD'"}
