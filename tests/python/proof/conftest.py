import pytest

from stellar_completeness.runs.runner import verify


class Outcome:
    def __init__(self, verdict):
        self.verdict = verdict
        self.selected = {row["source"]: row for row in verdict.sources if row["is_selected"]}

    def column(self, name):
        return {source: row[name] for source, row in self.selected.items()}

    def findings(self, source, *kinds):
        return [row for row in self.verdict.findings if row["source"] == source and row["kind"] in kinds]

    def spans(self, source, kind):
        return sorted({(row["first_ledger"], row["last_ledger"]) for row in self.findings(source, kind)})


@pytest.fixture(scope="session")
def judge(tmp_path_factory):
    """Verifies a lake. All runs share a work folder, as a user's would."""
    workdir = tmp_path_factory.mktemp("proof")

    def run(lake, sources=("sdex", "soroswap"), **settings):
        return Outcome(verify({"lake": lake, "sources": list(sources), **settings}, workdir))

    return run
