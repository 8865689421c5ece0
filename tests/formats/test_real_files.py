"""The public data sets read with the shapes that their sources document, and without a warning."""

import csv
import io

import numpy as np
import pytest
from scipy.io import arff

from exactrank.formats import Profile, read_ballots, read_dataset
from exactrank.formats.headings import numbered
from tests.formats.files import rows, saved, votes

pytestmark = pytest.mark.filterwarnings("error")


def table(text):
    entries = (entry.split() for entry in text.split(","))
    return {name: tuple(map(int, figures)) for name, *figures in entries}


# Rows, attributes, declared classes, and classes with rows.
UCI = table(
    """abalone 4177 8 28 28, anneal 898 38 6 5, audiology 226 69 24 24, autos 205 25 7 6,
    balance-scale 625 4 3 3, glass 214 9 7 6, heart-c 303 13 5 2, heart-h 294 13 5 2,
    hypothyroid 3772 29 4 4, iris 150 4 3 3, letter 20000 16 26 26, lymph 148 18 4 4,
    primary-tumor 339 17 22 21, segment 2310 19 7 7, soybean 683 35 19 19, vehicle 846 18 4 4,
    vowel 990 13 11 11, zoo 101 17 7 7"""
)
# Rows, features and labels.
RANKED = table(
    """authorship 841 70 4, bodyfat 252 7 7, calhousing 20640 4 4, cpu 8192 6 5,
    elevators 16599 9 9, fried 40768 9 5, glass 214 9 6, iris 150 4 3, pendigits 10992 16 10,
    segment 2310 18 7, vehicle 846 18 4, vowel 528 10 11, wisconsin 194 16 16, cold 2465 24 4,
    diau 2465 24 7, dtt 2465 24 4, heat 2465 24 6, spo 2465 24 11"""
)
# Alternatives and voters.
PREFLIB = table(
    """00007-00000018.soi 3 183, 00031-00000001.toc 3 1094, 00024-00000001.soc 4 795,
    00028-00000001.soi 5 18723, 00005-00000002.toi 6 8980, 00001-00000002.soi 9 29988,
    00009-00000001.soc 9 146, 00012-00000001.soc 11 30, 00016-00000001.toi 11 2477,
    00006-00000003.soc 14 9, 00035-00000002.soc 15 42, 00021-00000006.toi 22 18001,
    00006-00000001.toc 30 9, 00003-00000001.toc 32 10, 00034-00000001.soi 36 392,
    00046-00000001.soc 47 18, 00045-00000001.soc 61 53, 00015-00000007.soc 110 4,
    00015-00000001.soc 240 4"""
)


@pytest.mark.parametrize("name", UCI)
def test_uci(shared, name):
    dataset = read_dataset(shared / f"data/uci/{name}.arff")
    used = len(set(dataset.target.codes))
    assert (*dataset.features.shape, len(dataset.labels), used) == UCI[name]


@pytest.mark.parametrize("name", ["abalone", "iris", "vehicle"])
def test_uci_cells_agree_with_scipy(shared, name):
    path = shared / f"data/uci/{name}.arff"
    theirs = arff.loadarff(path)[0].tolist()
    expected = [[x.decode() if isinstance(x, bytes) else x for x in row] for row in theirs]
    assert rows(read_dataset(path)) == expected


@pytest.mark.parametrize("name", RANKED)
def test_label_ranking(shared, name):
    path = shared / f"data/label-ranking/{name}.csv"
    dataset = read_dataset(path)
    assert (*dataset.features.shape, len(dataset.labels)) == RANKED[name]
    with path.open(newline="") as file:
        cells = np.array(list(csv.reader(file))[1:], dtype=float)
    positions = 1 + dataset.target.before.sum(axis=1)
    assert np.array_equal(np.hstack([dataset.features.values, positions]), cells)


@pytest.mark.parametrize("name", PREFLIB)
def test_preflib(shared, name):
    profile = read_ballots(shared / "data/preflib" / name)
    assert (len(profile.labels), profile.voters) == PREFLIB[name]


def as_text(tiers):
    def name(label):
        return '"' + label.replace('"', '""') + '"' if set(label) & set('<>=;"') else label

    return [">".join("=".join(map(name, tier)) for tier in tiers)]


def tables(profile):
    """Each CSV layout of the profile: its header, each ballot's cells, and its options."""
    labels, m = profile.labels, len(profile.labels)
    orders = [[[labels[a] for a in tier] for tier in ballot.tiers] for ballot in profile.ballots]
    yield ["order"], list(map(as_text, orders)), {}
    if not any("=" in label for label in labels):
        yield [f"rank {k + 1}" for k in range(m)], [list(map("=".join, x)) for x in orders], {}
    # Over numbers, a header such as `Course 1,Course 2` has two readings.
    tied = any(len(tier) > 1 for order in orders for tier in order)
    settled = {"ranking_columns": "positions"} if numbered(labels) or tied else {}
    for position in (lambda above: len(above) + 1, lambda above: sum(map(len, above)) + 1):
        at = [{a: position(x[:k]) for k, tier in enumerate(x) for a in tier} for x in orders]
        yield labels, [[row.get(label) for label in labels] for row in at], settled
    scores = [[row[label] / -2 if label in row else None for label in labels] for row in at]
    yield labels, scores, {"ranking_columns": "scores"}


@pytest.mark.parametrize("name", PREFLIB)
def test_preflib_as_csv_gets_no_false_warning(shared, name, tmp_path):
    profile = read_ballots(shared / "data/preflib" / name)
    profile = Profile(profile.labels, profile.ballots[:: len(profile.ballots) // 500 + 1])

    def read(table, **options):
        csv.writer(text := io.StringIO()).writerows(table)
        return votes(read_ballots(saved(tmp_path, text.getvalue()), **options))

    for header, cells, options in tables(profile):
        counted = ([b.voters, *row] for b, row in zip(profile.ballots, cells, strict=True))
        assert read([["count", *header], *counted], **options) == votes(profile)
        assert read([header, *cells], **options).keys() == votes(profile).keys()
        if header is not profile.labels and not all(map(str.isdecimal, profile.labels)):
            assert read(cells).keys() == votes(profile).keys()
