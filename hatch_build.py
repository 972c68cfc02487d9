"""Puts the dbt project into the wheel. An editable install runs the checkout's own, so it gets no copy."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PROJECT_FILES = ("dbt_project.yml", "macros/**/*.*", "models/**/*.*", "seeds/*.*", "tests/*.sql")


class DbtProjectHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        for pattern in PROJECT_FILES if version != "editable" else ():
            for file in root.glob(pattern):
                place = f"stellar_completeness/dbt_project/{file.relative_to(root).as_posix()}"
                build_data["force_include"][str(file)] = place
