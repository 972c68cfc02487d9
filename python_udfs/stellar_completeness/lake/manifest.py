"""`lake.json`: the lake's format version, its network, and the range that loads were asked for."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from stellar_completeness.errors import UserError

FORMAT_VERSION = 2
MANIFEST_FILE = "lake.json"


@dataclass(frozen=True)
class Manifest:
    network_passphrase: str
    loaded_from: int
    loaded_to: int
    format_version: int = FORMAT_VERSION

    def covering(self, first: int, last: int) -> "Manifest":
        """In the present format, since a lake may mix the parts of all formats up to its own."""
        return Manifest(self.network_passphrase, min(first, self.loaded_from), max(last, self.loaded_to))


def read_manifest(lake: Path | str) -> Manifest:
    path = Path(lake) / MANIFEST_FILE
    try:
        fields = json.loads(path.read_bytes())
        version = fields["format_version"]
    except FileNotFoundError:
        raise UserError(f"{lake} is not a lake: it has no {MANIFEST_FILE}. `load` makes one.") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise UserError(f"{path} is damaged: it is not JSON with a format_version.") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise UserError(
            f"{path} has format version {version!r}, and this release reads up to version {FORMAT_VERSION}. "
            "Upgrade stellar-completeness, or load into a new folder."
        )
    bounds = (fields.get("loaded_from"), fields.get("loaded_to"))
    manifest = Manifest(fields.get("network_passphrase"), *bounds, version)
    if not isinstance(manifest.network_passphrase, str) or any(type(bound) is not int for bound in bounds):
        raise UserError(f"{path} is damaged: it needs network_passphrase, loaded_from and loaded_to.")
    return manifest


def write_manifest(lake: Path, manifest: Manifest) -> None:
    draft = lake / f".{MANIFEST_FILE}.draft"
    draft.write_text(json.dumps(asdict(manifest), indent=2) + "\n")
    draft.replace(lake / MANIFEST_FILE)
