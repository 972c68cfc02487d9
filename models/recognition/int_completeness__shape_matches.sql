-- For each distinct shape: one row that describes it, with no source, and one per source and role whose decoder
-- matches it. The UDF asks the same predicate that routes events for decoding.

with shapes as (
    select distinct
        topic_types,
        topic_0,
        topic_1,
        body_type,
        nullif(topic_0, {{ form('no_bytes') }}) as topic_0_xdr,
        nullif(topic_1, {{ form('no_bytes') }}) as topic_1_xdr
    from ({{ current_shapes() }}) as current_shapes
)

{{ udf_rows(
    'recognize_shapes', 'shapes', ['topic_types', 'topic_0', 'topic_1', 'body_type'],
    ['topic_types', 'topic_0_xdr', 'topic_1_xdr', 'body_type'], ['description', 'source', 'role', 'is_named', 'is_shared'],
) }}
