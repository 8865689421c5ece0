"""Random data sets and profiles, and the many ways in which a file can spell them.

Each function takes a `random.Random` and returns the file's bytes, the options that it needs, and
what reading it must give, in the views of `tests.formats.files`.
"""

import csv
import io
from collections import Counter
from itertools import combinations

WORDS = ["ant", "Bee", "wild cat", "çay", "Ёж", "猫", "O'Neill", "[red]", "$x", "a|b", "R&D"]
AWKWARD = ["a,b", "c;d", 'say "hi"', "50%", "{x}", "back\\slash", "None", "two\nlines", "@data"]


def encoded(text, random):
    text = text.replace("\n", random.choice(["\n", "\r\n", "\r"]))
    return text.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


def number(random):
    return random.choice(
        [0, random.randint(-9, 2000), random.uniform(-5, 5), random.random() / 1e9]
    )


def features(random, words):
    """The nominal values of each column, or None for a numeric one; and the rows."""
    kinds = [
        None,
        *(random.choice([None, random.sample(words, 3)]) for _ in range(random.randrange(4))),
    ]

    def row(missing):
        cells = (random.choice(kind) if kind else number(random) for kind in kinds)
        return [None if random.random() < missing else cell for cell in cells]

    return kinds, [row(0), *(row(0.2) for _ in range(random.randrange(1, 7)))]


def weak_order(random, labels, *, ties=True, least=1):
    tiers = []
    for label in random.sample(labels, random.randint(least, len(labels))):
        if not (ties and tiers and random.random() < 0.25):
            tiers.append([])
        tiers[-1].append(label)
    return tiers


def as_text(tiers):
    return ">".join("=".join(sorted(tier)) for tier in tiers)


def as_positions(tiers, labels):
    position = {label: place for place, tier in enumerate(tiers, start=1) for label in tier}
    return [position.get(label) for label in labels]


def as_pairs(tiers):
    return {(a, b) for better, worse in combinations(tiers, 2) for a in better for b in worse}


def table(random, rows):
    delimiter = random.choice(",;\t")
    mark = "." if delimiter == "," else random.choice(".,")
    missing = random.choice(["", "?"])

    def cell(value):
        if value is None:
            return missing
        return value if isinstance(value, str) else repr(value).replace(".", mark)

    out = io.StringIO()
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([map(cell, row) for row in rows])
    return encoded(out.getvalue(), random)


def arff(random):
    words = [*WORDS, *AWKWARD, "?", " padded ", "1", ""]
    kinds, rows = features(random, words)
    kinds.append(random.sample(words, 3))
    rows = [[*row, random.choice(kinds[-1])] for row in rows]

    def cell(value):
        if not isinstance(value, str):
            return "?" if value is None else repr(value)
        if value.isalnum() and random.random() < 0.7:
            return value
        quote = random.choice("'\"")
        escaped = value.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")
        return quote + escaped + quote

    def line(row):
        if random.random() < 0.3:
            zeros = (kind[0] if kind else 0 for kind in kinds)
            given = (
                (j, x) for j, (x, zero) in enumerate(zip(row, zeros, strict=True)) if x != zero
            )
            return "{" + ", ".join(f"{j} {cell(x)}" for j, x in given) + "}"
        return random.choice([",", " , ", "\t"]).join(map(cell, row))

    lines = ["% it's a test", "@relation r"]
    for j, kind in enumerate(kinds):
        declared = "{" + ", ".join(map(cell, kind)) + "}" if kind else "NUMERIC"
        lines.append(f"@attribute 'x {j}' {declared}")
    lines += ["@data", *(line(row) + random.choice(["", " % a,b", ",{2}"]) for row in rows)]
    return encoded("\n".join(lines), random), {"target": len(kinds)}, rows


def csv_with_classes(random):
    kinds, rows = features(random, [word for word in WORDS + AWKWARD if word != "50%"])
    rows = [[*row, random.choice([*WORDS, *AWKWARD, "NA", "1"])] for row in rows]
    header = [f"x{j}" for j in range(len(kinds) + 1)]
    return table(random, [header, *rows]), {"target": header[-1]}, rows


def csv_with_rankings(random):
    kinds, rows = features(random, WORDS)
    reading = random.choice(["positions", "order", "text"])
    labels = random.sample(WORDS, 4) if reading == "text" else ["L1", "L2", "L3", "L4"]
    orders = [weak_order(random, labels, ties=reading != "order") for _ in rows]
    if reading == "text":
        header, cells = ["ranking"], [[as_text(tiers)] for tiers in orders]
        orders[0] = [[label] for label in labels]
        cells[0] = [as_text(orders[0])]
    elif reading == "order":
        header = labels
        cells = [([int(x[1]) for (x,) in tiers] + [None] * 4)[:4] for tiers in orders]
    else:
        header, cells = labels, [as_positions(tiers, labels) for tiers in orders]
    written = [[*row, *target] for row, target in zip(rows, cells, strict=True)]
    content = table(random, [[*(f"x{j}" for j in range(len(kinds))), *header], *written])
    options = {"ranking_columns": "positions" if reading == "positions" else "order"}
    return content, options, [[*r, as_pairs(o)] for r, o in zip(rows, orders, strict=True)]


def profile(random, words):
    labels = random.sample(words, random.randint(2, 5))
    orders = [[[label] for label in labels]]
    orders += [weak_order(random, labels) for _ in range(random.randrange(6))]
    ballots = [(random.choice([1, 2, 35, 10**20]), tiers) for tiers in orders]
    tally = Counter()
    for voters, tiers in ballots:
        tally[as_text(tiers)] += voters
    return labels, ballots, dict(tally)


def preflib(random):
    labels, ballots, tally = profile(random, [*WORDS, *AWKWARD[:-2]])

    def order(tiers):
        groups = (",".join(str(labels.index(x) + 1) for x in tier) for tier in tiers)
        return ",".join("{" + group + "}" if "," in group else group for group in groups)

    names, voters = list(enumerate(labels, start=1)), sum(tally.values())
    if random.random() < 0.5:
        lines = [f"# NUMBER ALTERNATIVES: {len(labels)}", f"# NUMBER VOTERS: {voters}"]
        lines += [f"# ALTERNATIVE NAME {i}: {name}" for i, name in names]
        lines += [f"{count}: {order(tiers)}" for count, tiers in ballots]
    else:
        lines = [str(len(labels)), *(f"{i},{name}" for i, name in names)]
        lines += [f"{voters},{voters},{len(tally)}"]
        lines += [f"{count},{order(tiers)}" for count, tiers in ballots]
    return encoded("\n".join(lines), random), {}, tally


def csv_ballots(random):
    labels, ballots, tally = profile(random, WORDS)
    header, spell = random.choice(
        [
            (["order"], lambda tiers: [as_text(tiers)]),
            ([f"choice {k + 1}" for k in range(len(labels))], lambda t: list(map("=".join, t))),
            (labels, lambda tiers: as_positions(tiers, labels)),
        ]
    )
    rows = [["count", *header], *([voters, *spell(tiers)] for voters, tiers in ballots)]
    return table(random, rows), {"ranking_columns": "positions"} if header is labels else {}, tally


def blt(random):
    labels, ballots, tally = profile(random, [*WORDS, *AWKWARD[:-2]])
    lines = [f"{len(labels)} 1"]
    for voters, tiers in ballots:
        places = ("=".join(str(labels.index(x) + 1) for x in tier) for tier in tiers)
        lines.append(random.choice([" ", "\t", "  "]).join([str(voters), *places, "0"]))
    lines += ["0", *('"' + name.replace('"', '""') + '"' for name in [*labels, "Title"])]
    return encoded("\n".join(lines), random), {}, tally


def duels(random):
    by_name, rows, tally = random.random() < 0.5, [], Counter()
    for _ in range(random.randint(1, 8)):
        pair, side = random.sample(WORDS + AWKWARD, 2), random.randrange(3)
        winner = [*(pair if by_name else ["left", "right"]), "tie"][side]
        rows.append([*pair, winner, voters := random.choice([1, 35])])
        tally[as_text([pair] if side == 2 else [[pair[side]], [pair[1 - side]]])] += voters
    return table(random, [["left", "right", "winner", "count"], *rows]), {}, dict(tally)


def survey(random):
    labels, ballots, _ = profile(random, WORDS)
    orders = [tiers for _, tiers in ballots]
    rows, options = (
        [as_positions(tiers, labels) for tiers in orders],
        {"ranking_columns": "positions"},
    )
    match random.randrange(4):
        case 0:
            top = [["Timestamp", *(f"Rank: [{x}]" for x in labels)]]
            rows = [[x and f"Choice {x}" for x in row] for row in rows]
        case 1:
            codes = [f"Q1_{j + 1}" for j in range(len(labels))]
            top = [["Id", *codes], ["Id", *(f"Rank - {x}" for x in labels)]]
            top.append([f'{{"ImportId":"{code}"}}' for code in ["id", *codes]])
        case 2:
            top = [["Respondent ID", "Rank", *[""] * len(labels[1:])], ["", *labels]]
        case _:
            top, options = [["task", *labels]], {"ranking_columns": "scores"}
            rows = [[x and 1.5 - x for x in row] for row in rows]
    content = table(random, [*top, *([f"r{i}", *row] for i, row in enumerate(rows))])
    return content, options, dict(Counter(map(as_text, orders)))


def xarff(random):
    orders = [weak_order(random, list("abcd"), ties=False) for _ in range(random.randint(1, 6))]
    lines = ["@relation r", "@attribute x real", "@attribute L RANKING {d,c,b,a}", "@data"]
    quote = random.choice(["", "'"])
    lines += [f"{i},{quote}{as_text(tiers)}{quote}" for i, tiers in enumerate(orders)]
    return encoded("\n".join(lines), random), {}, [[i, as_pairs(x)] for i, x in enumerate(orders)]


DATASETS = [arff, csv_with_classes, csv_with_rankings, xarff]
PROFILES = [preflib, csv_ballots, blt, duels, survey]
