"""Seeded random XDR values, and damage to them."""

import os
import struct

from stellar_sdk import xdr

from stellar_completeness.xdr import schema

FUZZ_INPUTS = int(os.environ.get("STELLAR_COMPLETENESS_FUZZ_INPUTS", "10000"))
FUZZ_SEED = int(os.environ.get("STELLAR_COMPLETENESS_FUZZ_SEED", "1"))

_AWKWARD_WORDS = (0, 1, 2, 3, 4, 5, 15, 16, 17, 18, 22, 23, 33, 101, 2**31 - 1, 2**31, 2**32 - 4, 2**32 - 1)


def word(value):
    return struct.pack(">I", value % 2**32)


def parsed(type_name, data):
    """stellar-sdk's object, or None unless `data` is exactly its encoding.

    The SDK reads past nonzero padding and odd booleans, which XDR forbids. Encoding again finds them.
    """
    try:
        value = getattr(xdr, type_name).from_xdr_bytes(data)
    except (ValueError, EOFError):
        return None
    return value if value.to_xdr_bytes() == data else None


def generate(random, kind, budget=5):
    """A value of a type or a type's name. Lists and options are empty once `budget` levels are spent."""
    match kind:
        case str(name) | schema.Named(name):
            return generate(random, schema.definition(name), budget)
        case schema.Fixed(size):
            return random.randbytes(size)
        case schema.Blob(limit):
            size = min(limit, random.choice((0, 1, 2, 3, 4, 9, 28, 32, 64)))
            return word(size) + random.randbytes(size) + bytes(-size % 4)
        case schema.Option(item):
            count = random.randint(0, 1) if budget > 0 else 0
            return word(count) + (generate(random, item, budget - 1) if count else b"")
        case schema.Array(item, limit):
            count = random.randint(0, min(limit, 2)) if budget > 0 else 0
            return word(count) + b"".join(generate(random, item, budget - 1) for _ in range(count))
        case schema.Struct(fields):
            return b"".join(generate(random, field.type, budget) for field in fields)
        case schema.Union(arms):
            tag, arm = random.choice(arms) if budget > -20 else arms[0]
            return word(tag) + generate(random, arm.type, budget - (budget <= 0))


def corrupt(random, data):
    """One small change. The result may still be valid."""
    at = random.randrange(max(len(data), 1))
    start = at - at % 4
    match random.randrange(7):
        case 0:
            return data[:at]
        case 1:
            return data + random.randbytes(random.randint(1, 8))
        case 2:
            return data[:at] + random.randbytes(1) + data[at + 1 :]
        case 3:
            return data[:start] + data[start + 4 :]
        case 4:
            return data[:start] + word(random.choice(_AWKWARD_WORDS)) + data[start:]
    return data[:start] + word(random.choice(_AWKWARD_WORDS)) + data[start + 4 :]
