"""A quick keyed hash of a row in Postgres, which only shows whether the row has changed."""

from stellar_completeness.layouts.sql.values import Value

_INT32 = range(-(2**31), 2**31)


def row_check(cells: list[Value], sql_key: str) -> str:
    """SQL that gives 60 bits. Each cell has its own seed, made from the secret in the first parameter."""
    hashes = (_hash(cell, f"hashtextextended($1, {number})") for number, cell in enumerate(cells))
    seed = int(sql_key[:15], 16)
    # Without this last mix, values that are swapped between two rows could leave the sum as it was.
    return f"hashint4extended(0, {seed} # {' # '.join(f'coalesce({it}, 0)' for it in hashes)}) & {2**60 - 1}"


def _hash(cell: Value, seed: str) -> str:
    """Under any seed, Postgres gives one hash to some pairs of bigints, numerics or timestamps."""
    if cell.kind == "integer" and cell.span == _INT32:
        return f"hashint4extended({cell.sql}, {seed})"
    if cell.kind == "timestamp":
        return f"hashfloat8extended(date_part('epoch', {cell.sql}), {seed})"
    return f'hashtextextended(cast({cell.sql} as text) collate "C", {seed})'
