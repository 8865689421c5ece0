"""The speed of `oracle serve`, beside a bare JSON echo, and of a default `oracle check`."""

import json
import random
import resource
import subprocess
import sys
import time

from exactrank.oracle.operations import OPERATIONS

EXACTRANK = [sys.executable, "-m", "exactrank", "oracle"]
ECHO = "import json, sys\nfor line in sys.stdin: print(json.dumps(json.loads(line)), flush=True)"
REQUESTS = 50_000


def timed(command, text=""):
    """The output, the CPU seconds of the command and its children, and the elapsed seconds."""
    cpu, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    out = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    elapsed = time.perf_counter() - started
    return out, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, elapsed


def serve():
    rng = random.Random(0)
    pairs = (
        {side: {"order": rng.sample(range(10), 10)} for side in ("predicted", "true")}
        for _ in range(REQUESTS)
    )
    requests = ({"id": i, "op": "kendall", "input": pair} for i, pair in enumerate(pairs))
    text = "".join(f"{json.dumps(request)}\n" for request in requests)
    print("Kendall, m = 10   requests a CPU second   a second   start, CPU s")
    for name, command in (
        ("oracle serve", [*EXACTRANK, "serve"]),
        ("JSON echo", [sys.executable, "-c", ECHO]),
    ):
        out, cpu, elapsed = timed(command, text)
        assert out.count("\n") == REQUESTS
        assert '"error"' not in out
        print(
            f"{name:16}{REQUESTS / cpu:23,.0f}{REQUESTS / elapsed:11,.0f}{timed(command)[1]:15.2f}"
        )


def check(ops):
    print("\ncheck of oracle serve       cases   largest m   CPU s, both sides   elapsed s")
    for op in ops:
        command = [*EXACTRANK, "check", "--json", "--op", op, "--", *EXACTRANK, "serve"]
        out, cpu, elapsed = timed(command)
        (report,) = json.loads(out)["operations"]
        print(
            f"{op:26}{report['cases']:7,}{report['largest']:12,}{cpu:20.1f}{elapsed:12.1f}",
            flush=True,
        )


if __name__ == "__main__":
    serve()
    check(sys.argv[1:] or OPERATIONS)
