"""The manual's commands and layouts work as they stand."""

import gzip
import json
import re
import shlex
from csv import DictReader

import pytest

from stellar_completeness.cli import COMMANDS
from usage.running import ROOT, cli, code_blocks, read_csv, write_csv

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BUCKET = "s3://aws-public-blockchain/v1.1/stellar/ledgers/pubnet"


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeds").symlink_to(ROOT / "seeds")


def commands_of(page):
    lines = "".join(code_blocks(page, "sh")).splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("stellar-completeness ")]


def on_real_ledgers(command, realdata):
    return [realdata / "ledger-meta/pubnet/run" if word == BUCKET else word for word in command]


def test_the_readme_checks_real_trades_in_one_command(realdata, tmp_path):
    (tmp_path / "export").symlink_to(realdata / "expected/sdex-run")

    result = cli(*on_real_ledgers(commands_of("README.md")[0], realdata))

    assert result.exit_code == 0
    assert re.search(r"sdex +complete +63092987 +63093001 .* hashed", result.stdout)


def test_an_own_table_takes_two_commands():
    commands = commands_of("docs/own-table.md")

    assert commands == commands_of("README.md")[1:]
    assert [cli(*command).exit_code for command in commands] == [0, 0]


def test_an_auditor_repeats_a_run_and_reads_a_ledger_by_hand(tmp_path, capfd):
    (tmp_path / "accepted.csv").write_text(code_blocks("docs/operating.md", "csv")[0])
    commands = commands_of("docs/auditing.md")
    commands[0] += ["--accepted-findings", "accepted.csv"]

    verified, *_, repeated, explained = results = [cli(*command) for command in commands]
    exec(code_blocks("docs/auditing.md", "python")[0], names := {})
    names["connection"].close()

    assert [result.exit_code for result in results] == [1, 0, 0, 0, 0]
    assert "accepted until 2099-06-30" in verified.stdout
    assert "2 finding(s)" in repeated.stdout
    assert "soroswap" in explained.stdout
    assert capfd.readouterr().out.count("64000025") >= 3


def test_a_repair_holds_the_lost_row(tmp_path):
    assert [cli(*command).exit_code for command in commands_of("docs/repair.md")] == [1, 0]

    whole, damaged, right = (
        {(row["tx_hash"], row["op_index"]) for row in read_csv(tmp_path / folder / "trades.csv")}
        for folder in ("seeds/fixtures/served", "seeds/fixtures/damaged", "repair")
    )
    assert set() < whole - damaged <= right <= whole


def deposits_in_horizon(realdata, account):
    def rows(table):
        with gzip.open(realdata / f"indexers/horizon/history_{table}.csv.gz", "rt", newline="") as file:
            yield from DictReader(file)

    transactions = {row["id"]: row for row in rows("transactions") if row["successful"] == "t"}
    transactions = {
        key: row for key, row in transactions.items() if int(row["ledger_sequence"]) >= 63_092_987
    }
    for operation in rows("operations"):
        details, transaction = (
            json.loads(operation["details"] or "{}"),
            transactions.get(operation["transaction_id"]),
        )
        if transaction and details.get("to") == account:
            is_native = details["asset_type"] == "native"
            yield {
                "ledger": transaction["ledger_sequence"],
                "tx_hash": transaction["transaction_hash"],
                "op_index": int(operation["application_order"]) - 1,
                "account": account,
                "asset": "native" if is_native else f"{details['asset_code']}-{details['asset_issuer']}",
                "amount": details["amount"],
            }


def test_an_exchange_proves_its_deposits_and_a_quiet_range(realdata, tmp_path):
    (layout,) = code_blocks("docs/deposits.md", "yaml")
    (tmp_path / "deposits.yml").write_text(layout)
    deposits = list(deposits_in_horizon(realdata, re.search(r"G[A-Z2-7]{55}", layout)[0]))
    quiet = min({*range(63_092_987, 63_093_002)} - {int(row["ledger"]) for row in deposits})

    def verify(rows, *flags):
        write_csv(tmp_path / "deposits.csv", rows)
        result = cli(*on_real_ledgers(commands_of("docs/deposits.md")[0], realdata), *flags, "--json")
        sources, findings = json.loads(result.stdout).values()
        (evidence,) = (row["evidence"] for row in sources if row["is_selected"])
        return result.exit_code, evidence, [(row["kind"], row["tx_hash"]) for row in findings]

    assert len(layout.splitlines()) < 15 and len(deposits) > 1
    assert verify(deposits) == (0, "anchored", [])
    assert verify(deposits, "--from", quiet, "--to", quiet) == (0, "anchored", [])
    assert verify(deposits[1:]) == (1, "anchored", [("missing_row", deposits[0]["tx_hash"])])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_and_flag_exists(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]
    helps = "".join(cli(name, "--help").stdout for name in COMMANDS)
    assert set(re.findall(r"`(--[a-z-]+)", text)) <= set(re.findall(r"--[a-z-]+", helps))
