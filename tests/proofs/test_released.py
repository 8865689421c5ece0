"""What was written or stored against release 0.1.0 still works."""

import pickle
import zlib
from base64 import b64decode

from exactrank_proofs import CLAIMS, Implementation, certify, check_certificate, decide, verify
from tests.proofs.mutations import FROZEN


def test_its_pickles_open():
    old = pickle.loads(zlib.decompress(b64decode((FROZEN / "pickled-0.1.0.txt").read_bytes())))
    assert old["implementation"] == Implementation()
    assert old["functions"] == [verify, certify, decide, check_certificate]
    assert (old["yes"], old["no"]) == (decide("kendall", 3), decide("footrule", 3))
    assert [old["result"]] == verify(old["claims"][0], max_m=2)
    assert verify(old["claims"], max_m=3) == verify(CLAIMS[:32], max_m=3)
