"""The ways in which a deployment's files can lie. One that is laid out again keeps its unchanged files."""

import gzip
import json
from base64 import b64encode
from dataclasses import dataclass, replace
from datetime import datetime

from fixtures import folders
from servers.ledger_sources import data_lake_of

FORMATS = {"lake": "parquet", "files": "ledgers", "bucket": "ledgers", "export": "stellarindex"}


@dataclass(frozen=True)
class Place:
    lake: str
    ledgers_per_file: int
    is_shuffled: bool  # files are in other folders than their writer put them, or in another framing
    is_linked: bool
    above: str

    @classmethod
    def draw(cls, random):
        above = random.choice(["data", "source=sdex", "dt=2026-08-06/ledger_seq=7", "it's a \\ folder"])
        flags = random.random() < 0.4, random.random() < 0.3
        return cls(random.choice(list(FORMATS)), random.choice([9, 20, 1000]), *flags, above)

    @property
    def lake_format(self):
        return FORMATS[self.lake]

    def install(self, deployment, folder, bucket, random):
        """`bucket` is a server, and the objects that it serves."""
        folder /= self.above
        served = self._lay(_served_files(deployment, random), folder, "served")
        if self.lake != "bucket":
            return {"lake": self._lay(self._lake_files(deployment), folder, self.lake), "served": served}
        server, objects = bucket
        held = folders.held_metas(deployment).items()
        objects.clear()
        objects |= data_lake_of({number: metas[0] for number, metas in held if metas}, deployment.passphrase)
        return {"lake": server.url, "served": served}

    def _lake_files(self, deployment):
        if self.lake == "lake":
            files = folders.own_lake_files(deployment, self.ledgers_per_file)
            old, new = "/ledger_range=64000000/", "/ledger_range=100000/"
        elif self.lake == "export":
            files = folders.stellarindex_files(deployment, self.ledgers_per_file)
            old, new = "/", "/year=2026/"
        elif self.is_shuffled:
            files = {}
            for number, metas in folders.held_metas(deployment).items():
                for copy, meta in enumerate(metas):
                    name = f"{copy}/{number // self.ledgers_per_file}.b64"
                    files[name] = files.get(name, b"") + b64encode(meta) + b"\n"
            return files
        else:
            return folders.ledger_files(deployment)
        is_moved = self.is_shuffled
        return {
            name.replace(old, new) if is_moved and not name.startswith("ledgers") else name: contents
            for name, contents in files.items()
        }

    def _lay(self, files, folder, name):
        if not self.is_linked:
            return str(folders.write_files(files, folder / name))
        real, shown = folders.write_files(files, folder / f"real {name}"), folder / f"linked {name}"
        shown.mkdir(exist_ok=True)
        for link in shown.iterdir():
            link.unlink()
        for entry in {key.partition("/")[0] for key in files}:
            (shown / entry).symlink_to(real / entry)
        return str(shown)


def _served_files(deployment, random):
    files = {}
    for name, table in deployment.served.items():
        file_type = random.choice(["csv", "csv.gz", "parquet", "jsonl"]) if table.rows else "csv"
        count = min(random.choice([1, 1, 3]), len(table.rows))
        if count < 2:
            files[f"{name}.{file_type}"] = _contents(table, file_type)
        for number in range(count if count > 1 else 0):
            part = replace(table, rows=table.rows[number::count])
            files[f"{name}/{'more/' * number}part-{number}.{file_type}"] = _contents(part, file_type)
    return files


def _contents(table, file_type):
    if file_type == "jsonl":
        return "".join(json.dumps(row, default=_as_json) + "\n" for row in table.rows).encode()
    (contents,) = folders.served_files({"": table}, file_type.removesuffix(".gz")).values()
    return gzip.compress(contents) if file_type.endswith(".gz") else contents


def _as_json(value):
    return value.isoformat() if isinstance(value, datetime) else value.hex()
