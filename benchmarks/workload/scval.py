"""Templates of the ScVal types that the workload uses."""

from benchmarks.workload.population import Keys
from benchmarks.workload.templates import Integers, Xdr, array, int64, opaque

VOID = 1


def u64(values: Integers) -> Xdr:
    return 5, int64(values)


def i128(values: Integers | int) -> Xdr:
    return 10, int64(0), int64(values)


def string(text: str) -> Xdr:
    return 14, opaque(text.encode())


def symbol(text: str) -> Xdr:
    return 15, opaque(text.encode())


def vector(*members: Xdr) -> Xdr:
    return 16, 1, array(members)


def record(**fields: Xdr) -> Xdr:
    return 17, 1, array([(symbol(name), fields[name]) for name in sorted(fields)])


def account(keys: Keys) -> Xdr:
    return 18, 0, 0, keys.raw


def contract(keys: Keys) -> Xdr:
    return 18, 1, keys.raw


def pool(keys: Keys) -> Xdr:
    return 18, 4, keys.raw
