extends: hubble
sources:
  contract_events: {contracts: [CAS3J7GYLGXMF6TDJBBYYSE3HQ6BBSMLNUQ34T6TZMYMW2EVH34XOWMA]}
