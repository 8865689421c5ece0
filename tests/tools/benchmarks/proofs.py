"""CPU time of `decide` on the named losses, and of the checker on the claims' certificates."""

import time

from exactrank_proofs import CLAIMS, certify, check_certificate, decide
from exactrank_proofs.losses import NAMED_LOSSES


def timed(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def main():
    print("m  slowest decide                            checking all certificates")
    for m in (3, 4, 5, 6):
        seconds, name = max((timed(decide, name, m), name) for name in NAMED_LOSSES)
        certificates = [certify(c.id, m) for c in CLAIMS if c.certify and m in c.sizes]
        checking = sum(timed(check_certificate, certificate) for certificate in certificates)
        print(f"{m}  {seconds:6.2f} s  {name:31} {checking:6.2f} s", flush=True)


if __name__ == "__main__":
    main()
