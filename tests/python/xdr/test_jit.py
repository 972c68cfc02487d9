"""Compiled code is kept between runs, for any user, and never outlives its source."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import stellar_completeness

CALLEE = """
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.far.numbers import NUMBER

@jit_as("int64()")
def callee():
    return NUMBER
"""
CALLER = """
from stellar_completeness.far import callee
from stellar_completeness.xdr.jit import jit

@jit
def caller():
    return callee.callee()

print(caller(), "loaded" if caller.stats.cache_hits else "compiled")
"""


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "stellar_completeness"
    for name, source in {"far/callee": CALLEE, "far/numbers": "NUMBER = 1", "near/caller": CALLER}.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / f"{name}.py").write_text(source)
    (package / "xdr").mkdir()
    (package / "__init__.py").touch()
    shutil.copy(Path(stellar_completeness.__file__).parent / "xdr/jit.py", package / "xdr")
    return package


def run(install, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    command = [sys.executable, "-B", "-c", "import stellar_completeness.near.caller"]
    return subprocess.check_output(command, cwd=install.parent, env=inherited | variables, text=True).split()


def test_a_change_to_what_a_callee_imports_compiles_its_caller_again(install):
    assert [run(install), run(install)] == [["1", "compiled"], ["1", "loaded"]]
    (install / "far/numbers.py").write_text("NUMBER = 2")
    assert run(install) == ["2", "compiled"]


def test_a_user_with_no_home_and_a_read_only_install_gets_a_private_cache_or_none(install, tmp_path):
    # A file in a folder's place stops even root.
    for blocked in (install / "far/__pycache__", install / "near/__pycache__", tmp_path / "home"):
        blocked.touch()
    variables = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    assert [run(install, **variables), run(install, **variables)] == [["1", "compiled"], ["1", "loaded"]]
    (tmp_path / f"stellar-completeness-{os.getuid()}").chmod(0o777)
    assert run(install, **variables) == ["1", "compiled"]
