sources:
  contract_events:
    contracts: [CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75]
tables:
  events:
    source: contract_events
    key: id
    columns: {id: event_id, contract: contract_id, topics: topics_json, value: value_json}
