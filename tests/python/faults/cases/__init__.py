"""The table of cases, build by build."""

from faults.cases import decoding, healthy, lake, lake_ends, released, reruns, served, unsure

BUILDS = [
    healthy.BUILD,
    served.BUILD,
    decoding.BUILD,
    lake.BUILD,
    lake_ends.EMPTY,
    lake_ends.CUT,
    lake_ends.RESET,
    unsure.BUILD,
    reruns.BUILD,
    released.BUILD,
]
