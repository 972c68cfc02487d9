"""Runs `init`, and then the command that it prints."""

import json
import shlex
from dataclasses import dataclass

import yaml

from usage.running import cli


@dataclass
class Drafted:
    printed: str
    layout: dict
    workdir: object

    @property
    def command(self):
        program, *arguments = shlex.split(self.printed.splitlines()[-1])
        assert program == "stellar-completeness"
        return arguments

    def about(self, entry):
        return next(
            paragraph for paragraph in self.printed.split("\n\n") if paragraph.startswith(f"{entry}: ")
        )

    def verify(self, *other_arguments):
        """The exit status, the status of each source that was judged, and the findings."""
        result = cli(*self.command, *other_arguments, "--workdir", self.workdir, "--json")
        assert result.stdout, result.stderr
        printed = json.loads(result.stdout)
        statuses = {row["source"]: row["status"] for row in printed["sources"] if row["is_selected"]}
        return result.exit_code, statuses, printed["findings"]


def init(folder, lake, served, *arguments):
    out = folder / "layout.yml"
    result = cli("init", "--lake", lake, "--served", served, "--out", out, *arguments)
    assert result.exit_code == 0, result.output
    return Drafted(result.stdout, yaml.safe_load(out.read_text()), folder / "work")
