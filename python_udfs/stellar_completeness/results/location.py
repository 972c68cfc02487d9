"""Where the verdicts of a work folder are: in its DuckDB file, or on the server that holds the lake."""

import json
from dataclasses import dataclass
from pathlib import Path

from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.engines.servers import store_for
from stellar_completeness.engines.store import Store
from stellar_completeness.errors import UserError

FORMAT_VERSION = 1
NOTE = "store.json"
DEFAULT_WORKDIR = Path(".stellar-completeness")


def note_store(workdir: Path, server: str | None) -> None:
    """Let later commands find this run's verdicts from the work folder alone. A URL holds no password."""
    draft = workdir / f"{NOTE}.tmp"
    draft.write_text(json.dumps({"format_version": FORMAT_VERSION, "url": server}))
    draft.replace(workdir / NOTE)


@dataclass(frozen=True)
class Location:
    workdir: Path
    given: str | None = None  # a DuckDB file or a server's URL, in place of the work folder's own

    def store(self) -> Store:
        """Looked up at each call, since a server may be started before the first run."""
        place = self.given or self.noted_url()
        if place is None:
            return DuckDbStore(self.workdir.resolve())
        if "://" in place:
            return store_for(place)
        path = Path(place).resolve()
        return DuckDbStore(path.parent, file_name=path.name)

    def noted_url(self) -> str | None:
        path = self.workdir / NOTE
        if not path.exists():
            return None
        try:
            note = json.loads(path.read_text())
            if note["format_version"] == FORMAT_VERSION:
                return str(note["url"]) if note["url"] else None
        except (ValueError, LookupError, TypeError):
            pass
        raise UserError(f"{path} is damaged, or from a newer release. Run `verify` again, or give --store.")
