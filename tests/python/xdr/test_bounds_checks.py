"""Compiled code checks no bounds, so the fuzz tests run once more with numba's checks turned on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
CHECKED = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
OVERRUN = """
import numpy as np
from stellar_completeness.xdr.text import write_hex
write_hex(np.zeros(64, np.uint8)[:{}], 0, 4, np.zeros(64, np.uint8)[:{}], 0)
"""


def run_checked(*arguments):
    return subprocess.run([sys.executable, *arguments], env=CHECKED, capture_output=True, text=True)


@pytest.mark.parametrize("sizes", [(3, 8), (4, 7)], ids=["read", "write"])
def test_a_single_byte_out_of_bounds_is_caught(sizes):
    assert "IndexError" in run_checked("-c", OVERRUN.format(*sizes)).stderr


def test_no_damaged_input_goes_out_of_bounds():
    folders = [TESTS / name for name in ("xdr", "lake", "staging", "decoders")]
    done = run_checked("-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "fuzzed or corrupted", *folders)
    assert done.returncode == 0, done.stdout
