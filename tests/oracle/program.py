"""A program that speaks the protocol, and has the fault that its first argument names."""

import json
import math
import os
import signal
import struct
import subprocess
import sys
import time
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

fault = sys.argv[1]
floats = fault in ("float32", "float64 in name")


def float32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def kendall(given):
    predicted, true = given["predicted"]["order"], given["true"]["order"]
    if fault == "from 1":
        place = {label: true.index(label) for label in range(1, len(true) + 1)}
    elif fault == "inverse":
        predicted, place = sorted(range(len(true)), key=predicted.index), true
    else:
        place = {label: i for i, label in enumerate(true)}
    return sum(place[a] > place[b] for a, b in combinations(predicted, 2))


def weighted_voting(given):
    if floats:
        assert all(Fraction(float32(r)) == r for row in given["relation"] for r in row)
        assert not any(isinstance(r, str) for row in given["relation"] for r in row)
        scores = [float32(sum(row) / 3) * 3 for row in given["relation"]]
        return {"order": sorted(range(len(scores)), key=scores.__getitem__)[::-1], "scores": scores}
    scores = [sum(map(Fraction, row)) for row in given["relation"]]
    orders = [
        order
        for order in permutations(range(len(scores)))
        if all(scores[a] >= scores[b] for a, b in combinations(order, 2))
    ]
    listed = {"unsorted": orders[::-1], "one of many": orders[:1], "twice": orders[:1] * 2}
    count = 1 if fault == "one of many" else len(orders)
    result = {"count": count, "orders": listed.get(fault, orders), "scores": list(map(str, scores))}
    return result | ({"order": orders[0][::-1]} if fault == "two answers" else {})


def strict_voting(given):
    r = [list(map(Fraction, row)) for row in given["relation"]]
    pairs = list(permutations(range(len(r)), 2))
    if not r or any(r[i][j] < 0 or r[i][j] + r[j][i] != 1 for i, j in pairs):
        return {"error": {"kind": "invalid_input", "message": "no"}}
    for i, row in enumerate(r):
        row[i] = 0
    result = weighted_voting({"relation": r})
    limit = given.get("limit") if fault == "strict" else None
    return {"result": result | {"orders": result["orders"][:limit]}}


def kemeny(given):
    r = [list(map(Fraction, row)) for row in given["relation"]]
    scale = math.lcm(*(x.denominator for row in r for x in row))
    cost = [[int(x * scale) for x in row] for row in r]
    time.sleep(600 * (len(r) > 8))

    @cache
    def best(left):
        options = (
            (sum(cost[b][a] for b in left) + rest, [a, *order])
            for a in left
            for rest, order in [best(left - {a})]
        )
        return min(options, default=(0, []))

    return {"order": best(frozenset(range(len(r))))[1]}


def misbehave(request):
    match fault:
        case "exit":
            sys.exit("out of \x1b[2Jcheese")
        case "signal":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
            print(os.getpid(), helper.pid, file=sys.stderr, flush=True)
            time.sleep(600)
        case "flood":
            while True:
                sys.stdout.write("x" * 65536)
        case "rubbish":
            sys.stdout.buffer.write(b"debug: \xff\x1b[31m\n")
        case "chatter":
            sys.stderr.write("noise\n" * 20_000)
        case "wrong id":
            request["id"] -= 1
        case "stale" if request["id"] > 2:
            return {"result": -1}
        case "nan":
            return {"result": float("nan")}
        case "huge":
            return {"result": "1e999999999"}
        case "limit at 7" if len(request["input"]["true"]["order"]) >= 7:
            return {"error": {"kind": "limit", "message": "no"}}
        case "stub":
            return {"error": {"kind": "unsupported", "message": "no"}}
        case "invalid_input" | "limit":
            return {"error": {"kind": fault, "message": "no"}}
    return None


def reply_to(request):
    if request["op"] == "hello":
        hello = {"protocol": 1, "name": "mine", "ops": ["kendall", "weighted_voting"]}
        changes = {
            "protocol 2": {"protocol": 2},
            "stuck": {"ops": ["kemeny"]},
            "votes": {"ops": ["kemeny"]},
            "no conventions": {"ops": ["score_positions"]},
            "misspelt": {"ops": ["kendall", "ulamm"]},
            "no ops": {"ops": []},
            "float32": {"arithmetic": "float"},
            "float64 in name": {"arithmetic": "float", "precision": "float64"},
        }
        if fault.startswith("ties "):
            hello |= {"ops": ["score_positions"], "conventions": {"ties": fault.split()[1:]}}
        return {"result": hello | changes.get(fault, {})}
    if fault == "unsupported" or fault == f"no {request['op']}":
        return {"error": {"kind": fault, "message": "no"}}
    given = request["input"]
    if request["op"] == "score_positions":
        scores = list(map(Fraction, given["scores"]))
        return {"result": [1 + sum(other > score for other in scores) for score in scores]}
    if fault == "votes":
        return {"result": {"order": weighted_voting(given)["orders"][0]}}
    if request["op"] == "kemeny":
        return {"result": kemeny(given)}
    if fault.startswith("strict"):
        return strict_voting(given)
    if request["op"] == "weighted_voting":
        return {"result": weighted_voting(given)}
    return (len(given["true"]["order"]) >= 3 and misbehave(request)) or {"result": kendall(given)}


for line in sys.stdin:
    request = json.loads(line, parse_float=Fraction)
    reply = {} if fault == "empty" and request["id"] else reply_to(request)
    print(json.dumps({"id": request["id"], **reply}), flush=True)
