models:
  - name: int_completeness__witnesses
    description: One row per witness of how far the chain has come, none of which proves anything.
  - name: int_completeness__secret
    description: One row that holds the key of the row hashes, which no log, report or record shows.
  - name: int_completeness__run
    description: One row with what this run was told, its tip, and the ledgers that it must prove.
  - name: int_completeness__scopes
    description: One row per source, with the ledgers that it answers for or the reason why it is set aside.
  - name: int_completeness__targets
    description: One row per target, which is one source's share of one served table.
  - name: int_completeness__listed_contracts
    description: One row per contract and list that names it for a source, whether to admit or to exclude it.
  - name: int_completeness__lake_pieces
    description: One row per range and stored piece of the lake, with a key that changes whenever the piece may have.
  - name: int_completeness__batch
    description: One row per span of ledgers in the batch that is being staged.
