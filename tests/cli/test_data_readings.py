"""A command answers under each reading that its refusal of a data set or a query offers."""

import io
import json
import sys
from pathlib import Path

import pytest

LEARN = ("--learner", "naive-bayes", "--strategy")


def rows(header, row):
    return "\n".join([header, *(row(i) for i in range(12))]).encode("cp1252")


ASKS = {
    "Yes and yes": rows("x,y", lambda i: f"{i},{['Yes', 'yes', 'no'][i % 3]}"),
    "a year": rows("x,fault,year", lambda i: f"{i},{'ab'[i % 2]},{2020 + i % 3}"),
    "a ranking": rows("x,p,q", lambda i: f"{i},{1 + i % 2},{2 - i % 2}"),
    "classes like orders": rows("x,y", lambda i: f"{i},pH{'=>'[i % 2]}7"),
    "a key, in Windows' text": rows("x,-key,y", lambda i: f"{i},{3 * i},{'éa'[i % 2]}"),
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def readings(finished):
    assert finished.status == 2
    return [reading["options"] for reading in json.loads(finished.out)["readings"]]


@pytest.mark.parametrize("name", ASKS)
@pytest.mark.parametrize(
    "words",
    [
        ("evaluate", "d.csv", *LEARN, "pr", "--protocol", "kfold:2"),
        ("train", "d.csv", *LEARN, "rpc", "--model", "m.json"),
        ("rank", "d.csv", "d.csv", *LEARN, "pr"),
    ],
    ids=lambda words: words[0],
)
def test_each_reading_gives_an_answer(cli, words, name):
    Path("d.csv").write_bytes(ASKS[name])
    offered = readings(cli(*words, "--json"))
    assert offered
    for options in offered:
        assert cli(*words, *options).status == 0, options


def test_a_reading_suits_both_the_training_file_and_the_queries(cli):
    Path("d.csv").write_text("x,z,y\n0.5,1,a\n2.5,2,b\n")
    Path("q.csv").write_text("x;w\n1,500;2\n")
    found = readings(cli("rank", "d.csv", "q.csv", *LEARN, "pr", "--json"))
    assert found == [["--ignore", "z", "--decimal", "point"]]


def test_readings_of_standard_input_are_tried_too(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ASKS["Yes and yes"])))
    found = readings(cli("evaluate", "-", *LEARN, "pr", "--json"))
    assert found == [["--names", "fold"], ["--names", "exact"]]
