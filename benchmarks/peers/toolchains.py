"""Build each peer outside the repository, or say that its toolchain is absent."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.measure import Skipped

SOURCES = Path(__file__).parent
# reladiff gets an environment of its own, so that its dependencies cannot move ours.
RELADIFF = ["reladiff==0.6.0", "psycopg2-binary==2.9.13"]


def _build(*command: str | Path, folder: Path = SOURCES) -> None:
    if shutil.which(command[0]) is None:
        raise Skipped(f"`{command[0]}` is not installed")
    subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)


@cache
def go_peer(builds: Path) -> Path:
    _build("go", "build", "-buildvcs=false", "-o", builds / "go-peers", ".", folder=SOURCES / "go")
    return builds / "go-peers"


@cache
def rust_peer(builds: Path) -> Path:
    _build("cargo", "build", "--quiet", "--release", "--target-dir", builds / "rust", folder=SOURCES / "rust")
    return builds / "rust" / "release" / "extract"


@cache
def reladiff(builds: Path) -> Path:
    programs = builds / "reladiff" / "bin"
    if not (programs / "reladiff").exists():
        _build(sys.executable, "-m", "venv", programs.parent)
        _build(programs / "pip", "install", "--quiet", *RELADIFF)
    return programs / "reladiff"
