seeds:
  - name: curated_contracts
    description: >
      One row per pubnet contract that a built-in source is known to own. Children that a factory announces need
      no row. A layout's `contracts` replaces a source's rows, and a registry adds to them or excludes some.
    columns:
      - name: source
        description: The source that owns the contract.
      - name: contract_id
        description: The contract, as a C... strkey.
      - name: role
        description: What the contract is to its source, such as factory or pool. It decides which events are expected.
