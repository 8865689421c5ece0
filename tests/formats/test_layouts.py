"""Ballots in every layout come back, at once or by a reading that the refusal offers.

`python -m tests.formats.test_layouts N` draws N tables of each layout, and counts the outcomes.
"""

import argparse
import csv
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from exactrank.cli.reading import add_ballot_options, load_ballots
from exactrank.errors import InvalidInputError
from tests.formats.files import votes
from tests.formats.writers import as_positions, as_text, weak_order

NAMES = ["Oak", "Red Elm", "çay", "Ёж", "O'Neill", "R&D", "gpt-4", "Ash", "Fir", "Yew"]
ORDINALS = ["1st", "2nd", "3rd", "4th", "5th"]
REMARKS = ["", "", "fine", "too long, sorry", "cost > speed", 'a "good" list', "No"]
add_ballot_options(PARSER := argparse.ArgumentParser())


def draw(random, names=NAMES):
    """Alternatives and ballots, which may be short and may have ties."""
    labels = random.sample(names, random.randint(2, 5))
    ties, least = random.random() < 0.4, random.choice([1, len(labels)])
    ballots = [
        weak_order(random, labels, ties=ties, least=least) for _ in range(random.randint(3, 12))
    ]
    return labels, [weak_order(random, labels, ties=False, least=len(labels)), *ballots]


def orders(random, labels, ballots, race):
    return [race or "Your ranking"], [[as_text(tiers)] for tiers in ballots], ballots


def lists(random, labels, ballots, race):
    ballots = [weak_order(random, labels, ties=False, least=len(labels)) for _ in ballots]
    cells = [["".join(f"{name};" for (name,) in tiers)] for tiers in ballots]
    return [race or "Put these in order"], cells, ballots


def places(random, labels, ballots, race):
    style = random.choice(["{} Rank {}", "{} [{o} choice]", "{} {o} Choice", "{}choice_{}"])
    header = [style.format(race and f"{race} ", k + 1, o=ORDINALS[k]) for k in range(len(labels))]
    filler = random.choice(["", "", "undervote"])
    rows = [([*map("=".join, tiers)] + [filler] * 5)[: len(labels)] for tiers in ballots]
    return header, rows, ballots


def headings(random, labels, race):
    style = random.choice(["{} [{}]", "{} - {}", *["{1}"] * 2 * (not race)])
    return [style.format(race or "Question", label) for label in labels]


def positions(random, labels, ballots, race):
    cell = random.choice([str, str, lambda k: f"{ORDINALS[k - 1]} choice"])
    rows = [[k and cell(k) for k in as_positions(tiers, labels)] for tiers in ballots]
    return headings(random, labels, race), rows, ballots


def by_score(labels, row):
    scores = sorted(set(row), reverse=True)
    return [[x for x, own in zip(labels, row, strict=True) if own == score] for score in scores]


def meets_the_rule(rows):
    """Each row is a ranking, and at most half have ties."""

    def is_ranking(row):
        spans = all(sum(y < x for y in row) < x <= sum(y <= x for y in row) for x in row)
        return spans or set(row) == set(range(1, len(set(row)) + 1))

    return all(map(is_ranking, rows)) and 2 * sum(len(set(x)) < len(x) for x in rows) <= len(rows)


def ratings(random, labels, ballots, race):
    low, high = random.choice([(1, 3), (1, 5), (0, 5), (0, 100)])
    rows = []
    while not rows or meets_the_rule(rows):  # nothing tells such ratings from positions
        rows = [[random.randint(low, high) for _ in labels] for _ in ballots]
    return headings(random, labels, race), rows, [by_score(labels, row) for row in rows]


def duels(random, labels, ballots, race):
    header, outcomes = random.choice(
        [
            (["model_a", "model_b", "winner"], [["model_a"], ["model_b"], ["tie"]]),
            (["Home", "Away", "Result"], [["H"], ["A"], ["D"]]),
            (["white", "black", "result"], [[1], [0], [0.5]]),
            (["home", "away", "home_goals", "away_goals"], [[10, 9], [0, 2], [1, 1]]),
            (["Home", "Away", "HG", "AG"], [[3, 1], [0, 2], [0, 0]]),
            (["a", "b", "a_wins", "b_wins", "tie"], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
            (["winner_name", "loser_name"], [[]]),
        ]
    )
    games = [(random.sample(labels, 2), random.randrange(len(outcomes))) for _ in ballots]
    ballots = [[[[a], [b]], [[b], [a]], [[a, b]]][k] for (a, b), k in games]
    return header, [[*pair, *outcomes[k]] for pair, k in games], ballots


def long(random, labels, ballots, race):
    header, cell = random.choice(
        [
            (["voter", "candidate", "rank"], int),
            (["dataset", "model", "accuracy"], lambda k: 1 / k),
            (["task", "solver", "error"], lambda k: k / 8),
        ]
    )
    rows = [
        [f"v{i}", name, cell(k)]
        for i, tiers in enumerate(ballots)
        for k, tier in enumerate(tiers, start=1)
        for name in tier
    ]
    return header, random.sample(rows, len(rows)), ballots


def leaderboard(random, labels, ballots, race):
    tasks = [[random.randrange(400, 999) / 10 for _ in labels] for _ in ballots]
    rows = [[x, sum(own) / len(own), *own] for x, *own in zip(labels, *tasks, strict=True)]
    header = ["Model", "Average", *(f"set-{chr(97 + k)}" for k in range(len(tasks)))]
    return header, rows, [by_score(labels, task) for task in tasks]


def wins(random, labels, ballots, race):
    games = [random.sample(labels, 2) for _ in ballots]
    rows = [[a, *(games.count([a, b]) for b in labels)] for a in labels]
    return ["", *labels], rows, [[[a], [b]] for a, b in games]


RACES = [orders, lists, places, positions, ratings]
LAYOUTS = [*RACES, duels, long, leaderboard, wins]


def table(layout, random):
    """The rows of a file, perhaps with a second race, ids, dates and remarks; and its ballots."""
    labels, ballots = draw(random)
    race = "Chair" * (layout in RACES and random.random() < 0.25)
    header, rows, ballots = layout(random, labels, ballots, race)
    blocks, labels = [[header, *rows]], ["Imke", "Joao", "Kavya"]
    others = [weak_order(random, labels, ties=False, least=3) for _ in rows]
    if race and layout in (orders, lists, places) and random.random() < 0.5:  # below the first
        others = layout(random, labels, others, race)[1]
        contest = [["contest"], *[["A"]] * len(rows), *[["B"]] * len(others)]
        rows += [(row + [""] * 2)[: len(header)] for row in others]
        blocks = [[header, *rows], contest]
    elif race:
        header, others, _ = random.choice(RACES)(random, labels, others, "Clerk")
        blocks.append([header, *others])
    extras = {
        random.choice(["id", "Response ID", "row_id"]): lambda i: 101 + i,
        random.choice(["Timestamp", "date", "Sent"]): lambda i: f"2026-03-{i // 2 + 1:02}",
        random.choice(["Comments", "Why?"]): lambda i: random.choice(REMARKS),
    }
    for name, cell in extras.items():
        if random.random() < 0.5:
            blocks.append([[name], *([cell(i)] for i in range(len(rows)))])
    random.shuffle(blocks)
    rows = [[cell for part in parts for cell in part] for parts in zip(*blocks, strict=True)]
    return rows, dict(Counter(map(as_text, ballots)))


def outcome(layout, seed, path):
    random = Random(seed)
    rows, expected = table(layout, random)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=random.choice(",,;\t")).writerows(rows)

    def read(*options):
        with warnings.catch_warnings(action="ignore"):
            return votes(load_ballots(path, PARSER.parse_args(options)))

    try:
        return "read" if read() == expected else "misread"
    except InvalidInputError as error:
        offered = [read(*reading.options) for reading in error.readings]
    return "asked" if expected in offered else "not offered"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ballots_come_back_or_their_reading_is_offered(layout, tmp_path):
    for seed in range(25):
        assert outcome(layout, seed, tmp_path / "file.csv") in ("read", "asked"), seed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for layout in LAYOUTS:
            found = [
                outcome(layout, seed, Path(folder, "file.csv")) for seed in range(int(sys.argv[1]))
            ]
            wrong = [seed for seed, x in enumerate(found) if x not in ("read", "asked")]
            print(layout.__name__, dict(Counter(found)), *wrong[:10])
