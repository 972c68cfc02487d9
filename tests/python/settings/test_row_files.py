"""Registry and accepted-findings files, as people and spreadsheets save them."""

from datetime import date

import pytest

from stellar_completeness.errors import UserError
from stellar_completeness.settings.accepted import Acceptance
from stellar_completeness.settings.row_files import read_rows
from stellar_completeness.settings.variables import Registration

POOL = "CA6GAFOJCW4MGQQBUCQUSA3CLIH25G4SNKB2JHYKZCVWZTNW5VXMSC4O"
HEADER = "source,table,kind,first_ledger,last_ledger,count,reason,expires\n"
ENTRY = "sdex,Trades,missing_row,64000007,64001007,1000,Lost in August,2099-06-30\n"


@pytest.fixture
def read(tmp_path):
    def read(model, content):
        file = tmp_path / "source=other" / "dt=2026-08-06" / "a\\b[1].csv"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
        return [tuple(row.model_dump().values()) for row in read_rows(model, str(file), "List")]

    return read


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffKnown defects,,\r\n\r\n" + HEADER + ",,,\n" + ENTRY + "\n",
        "Ticket,Account," + HEADER + "OPS-1,ours," + ENTRY + "OPS-2,,,,,,,,,\n",
        HEADER.replace("first_ledger", "First Ledger").replace("last_ledger", "lastLedger") + ENTRY,
        HEADER + ENTRY.replace("sdex", " SDEX").replace("missing_row", "Missing Row"),
        HEADER + ENTRY.replace("64000007", '"64,000,007"').replace(",1000,", ",1 000,"),
        (HEADER + ENTRY).replace(",", ";").replace(";1000;", ";1.000;"),
        *(
            HEADER + ENTRY.replace("2099-06-30", day)
            for day in ("6/30/2099", "30.06.2099", "30 Jun 2099", '"June 30, 2099"', "2099/6/30 00:00:00")
        ),
    ],
)
def test_each_spelling_gives_the_same_acceptance(read, content):
    assert read(Acceptance, content) == [
        ("sdex", "Trades", "missing_row", 64000007, 64001007, 1000, "Lost in August", date(2099, 6, 30))
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2099-06-30", "06/07/2099", "line 3, column expires: '06/07/2099' could have its day or its month"),
        ("2099-06-30", "June 2099", "lacks a day"),
        ("2099-06-30", "30 June", "lacks a day, a month or a year"),
        ("2099-06-30", "72866", "is not a date"),
        ("2099-06-30", "", "line 3, at expires: this key is required"),
        (",1000,", ",1.000,", "'1.000' is not a whole number"),
        ("64000007", "6.4E+07", "is not a whole number"),
        ("Lost in", "Lost, in", "line 3: it has 9 cells"),
        ("table", "tabel", "Did you mean 'table'"),
        ("reason", "why", "needs a header row with"),
        ("reason", "FirstLedger", "more than one column named first_ledger"),
    ],
)
def test_a_doubtful_acceptance_is_refused_with_the_reason(read, old, new, cause):
    with pytest.raises(UserError, match=cause):
        read(Acceptance, (HEADER + "\n" + ENTRY).replace(old, new))


def test_a_registry_takes_any_spelling_of_a_boolean_and_columns_of_its_own(read):
    cells = ["TRUE", " Yes", "y", "1", "no", "False", "", "NULL"]
    content = "Source,Contract ID,Name,Note,Is Excluded\n" + "".join(
        f"Aquarius,{POOL},a,b,{c}\n" for c in cells
    )

    assert read(Registration, content) == [
        ("aquarius", POOL, None, None, None, index < 4) for index in range(8)
    ]


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("is_exluded", "true", "Did you mean 'is_excluded'"),
        ("exclude", "true", "Did you mean 'is_excluded'"),
        ("is_excluded,is_exluded", ",true", "Did you mean 'is_excluded'"),
        ("contract_role", "pool", "Did you mean 'role'"),
        ("is_excluded", "maybe", "'maybe' is neither true nor false"),
    ],
)
def test_a_mistake_in_a_registry_is_never_ignored(read, columns, cells, cause):
    with pytest.raises(UserError, match=cause):
        read(Registration, f"source,contract_id,{columns}\naquarius,{POOL},{cells}\n")
