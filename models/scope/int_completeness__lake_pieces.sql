-- One row per range and stored piece of the lake between this run's bounds. A range with no row holds nothing.
-- `weight` sizes the batches, and `change_key` changes whenever the piece may have.

{{ lake_pieces(ref('int_completeness__run')) }}
