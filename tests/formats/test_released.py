"""What release 0.1.0 stored and printed for the files in `released/`."""

import json
import pickle
from pathlib import Path

import pytest

from exactrank.formats import read_ballots, read_dataset
from tests.formats.files import rows

FOLDER = Path(__file__).with_name("released")
ANSWERS = json.loads((FOLDER / "aggregate.json").read_text())


def test_pickled_data_sets_and_profiles_load_whole():
    classes, orders, profile = pickle.loads((FOLDER / "values.pickle").read_bytes())
    for stored, name in ((classes, "classes.csv"), (orders, "orders.csv")):
        read = read_dataset(FOLDER / name)
        assert (rows(stored), rows(stored[1:])) == (rows(read), rows(read)[1:])
        assert stored.features.attributes == read.features.attributes
    assert profile == read_ballots(FOLDER / "partial.csv")


@pytest.mark.parametrize("words", ANSWERS, ids=lambda words: words.partition(" --method")[0])
def test_aggregate_gives_every_field_as_before(cli, monkeypatch, words):
    monkeypatch.chdir(FOLDER)
    answer = cli("aggregate", *words.split(), "--shares", "all", "--json").json
    assert {field: answer[field] for field in ANSWERS[words]} == ANSWERS[words]
