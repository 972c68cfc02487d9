"""The CSV files of a repair, and the folder that they replace an earlier repair's in."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from stellar_completeness.errors import UserError
from stellar_completeness.repair.columns import Cell
from stellar_completeness.repair.differences import Differences
from stellar_completeness.repair.inverse import Inverse, RightRow
from stellar_completeness.repair.spellings import Unwritable, csv_text
from stellar_completeness.results.values import shown

SCRIPT, LEDGERS = "repair.sql", "repair-ledgers.csv"
_LEDGER_COLUMNS = ("source", "table", "first_ledger", "last_ledger", "skipped_for", "served_seconds")
_RIGHT_ROWS = """
    select row_text, ledger_sequence, closed_at, contract_id, copies from right_rows
    where part = ? order by ledger_sequence, row_text"""


def file_of(table: str) -> str:
    return quote(table, safe="").replace("-", "%2D") + ".csv"


def earlier_files(out: Path) -> list[Path]:
    """What an earlier repair left there. Anything else is not ours to replace: it may be served tables."""
    held = sorted(out.iterdir()) if out.exists() else []
    ours = set()
    if (out / LEDGERS).is_file():
        with (out / LEDGERS).open(encoding="utf-8", errors="replace", newline="") as file:
            ours = {SCRIPT, LEDGERS, *(file_of(row.get("table") or "") for row in csv.DictReader(file))}
    if others := [path.name for path in held if path.name not in ours and not path.name.startswith(".")]:
        raise UserError(f"{out} holds {others[0]}, which no repair wrote. Give --out a folder of its own.")
    return [path for path in held if path.name in ours]


def write_ledgers(folder: Path, rows: Iterable[Iterable[object]]) -> None:
    with (folder / LEDGERS).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_LEDGER_COLUMNS)
        writer.writerows(rows)


def write_right_rows(path: Path, shares: Mapping[str, Inverse], differences: Differences) -> int:
    """Every right row of the repaired ledgers. A served file's other columns are there too, empty."""
    table, count = next(iter(shares.values())).table, 0
    known = dict.fromkeys(name for share in shares.values() for name in (*share.writers, *_unstored(share)))
    names = [*dict.fromkeys([*(name for name in table.columns if name in known or not table.engine), *known])]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(csv_text(name, None) for name in names) + "\n")
        for part, share in shares.items():
            unstored = _unstored(share)
            for row_text, *place, copies in differences.rows(_RIGHT_ROWS, part):
                cells = _cells(share, RightRow(share.texts_of(row_text), *place), names, unstored)
                file.write(copies * (",".join([csv_text(cell, table.engine) for cell in cells]) + "\n"))
                count += copies
    return count


def _unstored(share: Inverse) -> dict[str, int]:
    """The compared columns that no one column stores. They are given under the layout's names."""
    return {it["name"]: at for at, it in enumerate(share.compared) if not it["stored_in"]}


def _cells(share: Inverse, row: RightRow, names: list[str], unstored: dict[str, int]) -> Iterator[Cell]:
    for name in names:
        at = unstored.get(name)
        if name in share.writers:
            try:
                yield share.writers[name](row)
                continue
            except Unwritable:
                at = next((at for at, stored in share.stored_in.items() if stored == name), None)
        yield None if at is None else shown(share.compared[at]["type"], row.texts[at])
