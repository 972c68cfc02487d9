from stellar_completeness.served.files import open_files


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def rows(place, kinds, table="trades"):
    """The table's rows, once its relation is seen to have the types that were promised."""
    files = open_files(place)
    types, relation = files.types(table, kinds), files.relation(table, kinds)
    described = files.query(f"describe {relation}").to_pylist()
    assert {column["column_name"]: column["column_type"] for column in described} == types
    # Arrow has no type for the widest integers.
    is_wide = [sql_type in ("HUGEINT", "BIGNUM") for sql_type in types.values()]
    columns = [f'"{name}"{"::varchar" * wide}' for name, wide in zip(types, is_wide, strict=True)]
    found = files.query(f"select {', '.join(columns)} from {relation}")
    values = [
        [int(cell) if wide and cell else cell for cell in column.to_pylist()]
        for column, wide in zip(found.columns, is_wide, strict=True)
    ]
    return list(zip(*values, strict=True))
