"""What the tests of the readers share: plain views of results, and a way to save a file."""

import math
import warnings
from itertools import permutations

import pytest

from exactrank.errors import InvalidInputError
from exactrank.formats import Classes


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def quietly(read, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return read(*arguments, **options)


def refusal(read, *arguments, **options):
    with pytest.raises(InvalidInputError) as caught:
        quietly(read, *arguments, **options)
    return caught.value


def offered(read, *arguments, **options):
    """The options of each reading that the refusal offers."""
    return [" ".join(x.options) for x in refusal(read, *arguments, **options).readings]


def feature_rows(features):
    """Rows of numbers and nominal names, with None where a value is missing."""

    def cell(attribute, value):
        if math.isnan(value):
            return None
        return attribute.values[int(value)] if attribute.nominal else value

    return [list(map(cell, features.attributes, row)) for row in features.values.tolist()]


def pairs(preferences):
    """For each row, the set of pairs (better, worse)."""
    labels = preferences.labels
    both_ways = [*permutations(range(len(labels)), 2), *((i, i) for i in range(len(labels)))]
    return [
        {(labels[i], labels[j]) for i, j in both_ways if row[i, j]} for row in preferences.before
    ]


def rows(dataset):
    """Each row's features, then its class or its set of pairs."""
    target = dataset.target
    ends = (
        [target.labels[c] for c in target.codes] if isinstance(target, Classes) else pairs(target)
    )
    return [[*row, end] for row, end in zip(feature_rows(dataset.features), ends, strict=True)]


def names(dataset):
    return [attribute.name for attribute in dataset.features.attributes]


def votes(profile):
    """The voters of each order, spelt as `a>b=c`."""
    spelt = {
        ">".join("=".join(sorted(profile.labels[i] for i in tier)) for tier in b.tiers): b.voters
        for b in profile.ballots
    }
    assert len(spelt) == len(profile.ballots)
    return spelt
