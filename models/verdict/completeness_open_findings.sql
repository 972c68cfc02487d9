-- The findings that no run has cleared: those of the latest verdict, and earlier ones in ledgers that it did not check.

{{ config(materialized='working_view') }}

{{ open_findings(ref('snapshot_history'), ref('finding_history'), ref('int_completeness__carried_findings'), true) }}
