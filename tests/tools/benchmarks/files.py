"""Time and peak memory of reading files, at a usual size and at ten times that.

Each figure is from a process of its own, less the figure of the same process on a tiny file. The
peer only splits the file into a list of rows with the csv module. Linux only. Arguments choose
cases by name, such as `duels`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

ROWS, BALLOTS, DUELS = 20_000, 30_000, 100_000
FEATURES, LABELS, ALTERNATIVES, CONTESTANTS = 16, 5, 12, 100

PEER = "import csv, sys; rows = list(csv.reader(open(sys.argv[1], newline='')))"
READER = "import sys; from exactrank import formats; formats.{}(sys.argv[1])"
REFUSED = """import sys, exactrank.formats
try:
    exactrank.formats.{}(sys.argv[1])
except exactrank.InvalidInputError as error:
    sys.exit(not error.readings)
sys.exit(1)"""
EVALUATE = "evaluate {file} --learner naive-bayes --strategy {strategy} --protocol split:{half}"
RANK = "rank {file} {file} --learner naive-bayes --strategy pr"
AGGREGATE = "aggregate {file} --method weighted-voting --shares compared"


def data_rows(random, n, target):
    for _ in range(n):
        yield ",".join([*(f"{random.gauss(0, 1):.4f}" for _ in range(FEATURES)), target(random)])


def a_class(random):
    return f"c{random.randrange(LABELS)}"


def shuffled(random, m):
    return [str(label) for label in random.sample(range(1, m + 1), m)]


def arff(random, n):
    yield "@relation r"
    yield from (f"@attribute x{j} numeric" for j in range(FEATURES))
    yield f"@attribute class {{{','.join(f'c{k}' for k in range(LABELS))}}}\n@data"
    yield from data_rows(random, n, a_class)


def classes(random, n):
    yield ",".join([*(f"x{j}" for j in range(FEATURES)), "class"])
    yield from data_rows(random, n, a_class)


def positions(random, n):
    yield ",".join([*(f"x{j}" for j in range(FEATURES)), *(f"L{k + 1}" for k in range(LABELS))])
    yield from data_rows(random, n, lambda random: ",".join(shuffled(random, LABELS)))


def preflib(random, n):
    yield f"# NUMBER ALTERNATIVES: {ALTERNATIVES}"
    yield from (f"1: {','.join(shuffled(random, ALTERNATIVES))}" for _ in range(n))


def ballots(random, n):
    yield from (",".join(f"c{x}" for x in shuffled(random, ALTERNATIVES)) for _ in range(n))


def duels(random, n):
    yield "id,model_a,model_b,winner"
    for number in range(n):
        a, b = random.sample(range(CONTESTANTS), 2)
        first_wins = random.random() < (a + 10) / (a + b + 20)
        winner = "tie" if random.random() < 0.1 else "model_a" if first_wins else "model_b"
        yield f"{number},m{a},m{b},{winner}"


def coded_duels(random, n):
    """The same log with winners that need --outcomes, so that it is refused."""
    lines = duels(random, n)
    yield next(lines)
    for line in lines:
        yield line.replace("model_a", "1").replace("model_b", "0").replace("tie", "0.5")


CASES = [
    ("ARFF", arff, ROWS, "read_dataset", [EVALUATE]),
    ("CSV, classes", classes, ROWS, "read_dataset", [EVALUATE, RANK]),
    ("CSV, L1..L5", positions, ROWS, "read_dataset", [EVALUATE]),
    ("PrefLib", preflib, BALLOTS, "read_ballots", [AGGREGATE]),
    ("CSV ballots", ballots, BALLOTS, "read_ballots", [AGGREGATE]),
    ("duels", duels, DUELS, "read_ballots", [AGGREGATE]),
    ("duels, refused", coded_duels, DUELS, "read_ballots", []),
]


def cost(words):
    """CPU seconds and peak megabytes of one Python process."""
    child = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"failed: {words}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def costs(folder, writer, n, reader, commands):
    file = Path(folder) / "file"
    with file.open("w") as out:
        out.writelines(f"{line}\n" for line in writer(Random(0), n))
    found = {
        "csv module": cost(["-c", PEER, file]),
        reader: cost(["-c", (REFUSED if writer is coded_duels else READER).format(reader), file]),
    }
    for command in commands:
        values = {"file": file, "half": n // 2, "strategy": "rpc" if writer is positions else "pr"}
        words = [word.format(**values) for word in command.split()]
        found[f"exactrank {words[0]}"] = cost(["-m", "exactrank", *words, "--json"])
    return found


def main():
    print("| file | run | s, usual | s, ten times | ratio | MB, usual | MB, ten times | ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, writer, size, reader, commands in CASES:
            if sys.argv[1:] and name not in sys.argv[1:]:
                continue
            tiny, usual, large = (
                costs(folder, writer, n, reader, commands) for n in (50, size, 10 * size)
            )
            for run in tiny:
                cells = []
                for k, digits in enumerate((2, 0)):
                    one, ten = usual[run][k] - tiny[run][k], large[run][k] - tiny[run][k]
                    cells += [
                        f"{one:.{digits}f}",
                        f"{ten:.{digits}f}",
                        f"{ten / max(one, 1e-3):.1f}",
                    ]
                print(f"| {name} | {run} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
