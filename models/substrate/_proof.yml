models:
  - name: hash_faults
    description: >
      One row per place where the lake is not what the chain's hashes commit to, or where no hash covers it. No row
      means that the lake agrees with its own headers, not that those are the network's. Empty when the proof is off
      or the lake does not hold the hashed bytes.
    columns:
      - name: range_start
        description: The first ledger of the range that the row was built with.
      - name: ledger_sequence
        description: The ledger. For `unproved_events`, the first such ledger of the range.
      - name: fault
        description: >
          `ledger` pins every source, and `events` every source that reads events. `unproved_call` and
          `unproved_events` pin nothing, and lower evidence to `counted`.
      - name: tx_hash
        description: The failing call or, where several transactions of a ledger fail alike, the lowest hash.
      - name: contract_id
        description: The emitter of a stray or unproved event.
      - name: detail
        description: The comparison that failed, as a sentence.
  - name: anchors
    description: >
      One row per run of ledgers whose hashes were compared with trusted hashes or a history archive. A match vouches
      only for the ledgers that the hashed chain links to it from below.
    columns:
      - name: first_ledger
        description: The first ledger compared.
      - name: last_ledger
        description: The last. Every ledger between was compared if they match, and only some if they do not.
      - name: is_match
        description: Whether the lake has the outside hashes.
      - name: origin
        description: Where the outside hashes came from.
      - name: trusted_hash
        description: The outside hash of `first_ledger`, in hex.
      - name: lake_hash
        description: The lake's. For an absent ledger, the `previous_hash` of the next one.
