import subprocess
import sys
from hashlib import sha256
from random import Random

import numpy as np

from stellar_completeness.xdr.sha256 import hash_bytes

WITHOUT_OPENSSL = """
import hashlib, sys, numpy as np
del sys.modules["_hashlib"]
from stellar_completeness.xdr.sha256 import hash_bytes
hash_bytes(np.frombuffer(b"message", np.uint8), 0, 7, digest := np.empty(32, np.uint8), 0)
print(digest.tobytes().hex())
"""


def test_digests_equal_those_of_hashlib():
    data, out = Random(1).randbytes(100_003), np.zeros(40, np.uint8)
    for size in (*range(300), 100_000):
        hash_bytes(np.frombuffer(data, np.uint8), 3, size, out, 5)
        assert out.tobytes() == bytes(5) + sha256(data[3 : 3 + size]).digest() + bytes(3)


def test_a_python_that_hides_its_openssl_hashes_through_hashlib():
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_OPENSSL], text=True)
    assert output.strip() == sha256(b"message").hexdigest()
