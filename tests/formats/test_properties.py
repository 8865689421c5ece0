"""Round trips and mutations. `python -m tests.formats.test_properties SECONDS` runs for longer."""

import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pytest

from exactrank.errors import ExactrankError
from exactrank.formats import Classes, read_ballots, read_dataset, read_queries
from tests.formats.files import feature_rows, quietly, rows, saved, votes
from tests.formats.writers import DATASETS, PROFILES

PIECES = [
    *",;\t\n\r \"'{}>=<?%#:\\-.0\0é",
    *(
        "\n\n",
        "1e999999999",
        "9" * 120,
        "NA",
        "²",
        "٣",
        "\u2028",
        "\x85",
        "\x1c",
        "L1",
        "L0",
        "```",
    ),
    *("@data\n", "@attribute x relational\n", "{0 1}", ",{3}", "sep=;\n", "count", "1st", "\\u00"),
]
DATASET_OPTIONS = [
    *({"header": False}, {"header": True}, {"target": "1"}, {"nominal": ["1"]}, {"ignore": ["1"]}),
    *(
        {"decimal": "comma"},
        {"ranking_columns": "order"},
        {"delimiter": "space"},
        {"skip_lines": 1},
    ),
]
BALLOT_OPTIONS = [
    *({"header": False}, {"header": True}, {"count_column": "none"}, {"count_column": "2"}),
    *({"ignore": ["1"]}, {"ranking_columns": "order"}, {"ranking_columns": "positions"}),
    *({"skip_lines": 1}, {"pairs": (1, 2, 3)}, {"pairs": (2, 1, 2)}, {"column": [2, 3]}),
    *({"blank": ["1", "ant"]}, {"repeats": "first"}, {"transpose": True}),
    *({"ranking_columns": "scores"}, {"ranking_columns": "wins"}, {"lower_is_better": "all"}),
    *({"long": (1, 2, 3)}, {"pair_scores": (1, 2, 3, 4)}, {"outcomes": ("left", "right")}),
]


def round_trip(writer, seed, folder):
    content, options, expected = writer(Random(seed))
    path = saved(folder, content, "file")
    if writer in PROFILES:
        assert votes(quietly(read_ballots, path, **options)) == expected, content
        return
    dataset = quietly(read_dataset, path, **options)
    assert rows(dataset) == expected, content
    assert feature_rows(quietly(read_queries, path, dataset)) == [row[:-1] for row in expected]


def mutated(content, random):
    data = bytearray(content)
    if content.startswith(b"\xff\xfe") and random.random() < 0.9:
        data = bytearray(content.decode("utf-16").encode())
    for _ in range(random.choice([1, 1, 2, 6])):
        at, other = random.randrange(len(data) + 1), random.randrange(len(data) + 1)
        piece = random.choice(PIECES).encode()
        new = random.choice([b"", random.randbytes(1), data[other : other + 20], piece, piece])
        data[at : at + random.choice([0, 0, 0, 1, 1, 5, 30, 1000])] = new
    return bytes(data)


def check_dataset(dataset):
    values, target = dataset.features.values, dataset.target
    assert len(values) == len(target) == len(dataset.weights) > 0
    assert len(set(dataset.labels)) == len(dataset.labels) > 0
    assert not np.isinf(values).any()
    assert (dataset.weights >= 0).all()
    feature_rows(dataset.features)
    if isinstance(target, Classes):
        assert set(target.codes) <= set(range(len(target.labels)))
    else:
        assert not (target.before & target.before.transpose(0, 2, 1)).any()
        assert not (target.before @ target.before & ~target.before).any()


def check_profile(profile):
    assert len(set(profile.labels)) == len(profile.labels) > 0
    assert len({ballot.tiers for ballot in profile.ballots}) == len(profile.ballots) > 0
    for ballot in profile.ballots:
        listed = [label for tier in ballot.tiers for label in tier]
        assert ballot.voters > 0
        assert all(ballot.tiers)
        assert len(listed) == len(set(listed) & set(range(len(profile.labels))))


def read_mutant(writer, seed, folder):
    """Whether a damaged file was `read`, into a well-formed result, or `refused`."""
    random = Random(seed)
    content, options, _ = writer(random)
    path = saved(folder, mutated(content, random), "mutant")
    changes = BALLOT_OPTIONS if writer in PROFILES else DATASET_OPTIONS
    changed = random.choice(changes) if random.random() < 0.3 else options
    try:
        if writer in PROFILES:
            check_profile(quietly(read_ballots, path, **changed))
        elif random.random() < 0.7:
            check_dataset(quietly(read_dataset, path, **changed))
        else:
            training = quietly(read_dataset, saved(folder, content, "file"), **options)
            feature_rows(quietly(read_queries, path, training))
    except ExactrankError as error:
        message = getattr(error, "cause", str(error))
    else:
        return "read"
    assert message.startswith((str(path), f"cannot read {path}")), message
    assert len(message) < 2000
    return "refused"


@pytest.mark.parametrize("writer", DATASETS + PROFILES)
def test_round_trip(writer, tmp_path):
    for seed in range(150):
        round_trip(writer, seed, tmp_path)


@pytest.mark.parametrize("writer", DATASETS + PROFILES)
def test_a_mutated_file_gives_a_sound_result_or_an_error_that_names_it(writer, tmp_path):
    outcomes = Counter(read_mutant(writer, seed, tmp_path) for seed in range(150))
    assert min(outcomes["read"], outcomes["refused"]) > 8


def fuzz(seconds, first_seed):
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in count(first_seed):
            for writer in DATASETS + PROFILES:
                try:
                    if seed % 5 == 0:
                        round_trip(writer, seed, Path(folder))
                        outcomes["round trips"] += 1
                    outcomes[read_mutant(writer, seed, Path(folder))] += 1
                except Exception as error:
                    outcomes["FAILED"] += 1
                    print(f"{writer.__name__}, seed {seed}: {error!r:.300}")
            if time.process_time() > seconds:
                return outcomes
    return None


if __name__ == "__main__":
    totals = fuzz(float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1000)
    print(dict(totals))
    sys.exit(1 if totals["FAILED"] else 0)
