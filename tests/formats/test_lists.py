"""Ballots and duels from lists and data frames."""

import numpy as np
import pandas as pd
import pytest

from exactrank import InvalidInputError, Ranking
from exactrank.formats import parse_ballots, parse_duels, read_ballots
from tests.formats.files import votes

pytestmark = pytest.mark.filterwarnings("error")


def test_orders_as_lists_texts_and_rankings():
    orders = [["b", {"a", "c"}], "b > c = a", Ranking.from_order("ab"), ("x>y", "a"), []]
    profile = parse_ballots(iter(orders), voters=np.array([3, 1, 2, 1, 5]))
    assert votes(profile) == {"b>a=c": 4, "a>b": 2, "x>y>a": 1, "": 5}
    assert profile.labels == ("a", "b", "c", "x>y")
    numbered = parse_ballots(np.array([[2, 10], [10, 2]]), labels=[10, 2, 7])
    assert (numbered.labels, votes(numbered)) == (("10", "2", "7"), {"2>10": 1, "10>2": 1})


def test_names_that_look_like_counts_or_lists_can_be_taken_as_written():
    assert votes(parse_ballots(["Doe, J", "Roe, K"], names="exact")) == {"Doe, J": 1, "Roe, K": 1}
    assert votes(parse_ballots([[0, [1, 2]]], labels=range(3))) == {"0>1=2": 1}
    assert votes(parse_ballots([[0, {1, 2}]])) == {"0>1=2": 1}


def test_duels_as_pairs_and_triples():
    profile = parse_duels([("b", "a"), ["a", "b", "b"], ("a", "c", "tie"), ("tie", "a", "tie")])
    assert votes(profile) == {"b>a": 2, "a=c": 1, "tie>a": 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: parse_ballots([["a"], ["a", "b", "a"]]),
            "ballot 2: alternative 'a' appears twice",
        ),
        (lambda: parse_ballots([{"a", "b"}]), "ballot 1: a set has no order"),
        (lambda: parse_ballots([{"a": 2, "b": 1}]), "a dict has no order"),
        (lambda: parse_ballots([["a", None]]), "a name or an int, not 'None'"),
        (lambda: parse_ballots("a>b"), "a str has no order of items; give a list"),
        (lambda: parse_ballots(["2: a>b", "1: b>a"]), "counts as `voters`"),
        (lambda: parse_ballots(["a,b", "b,a"]), "write each as a>b"),
        (lambda: parse_ballots({("a", "b"): 2, ("b", "a"): 1}.items()), "counts as `voters`"),
        (lambda: parse_ballots([(2, "a>b"), (1, "b>a")]), "counts as `voters`"),
        (lambda: parse_ballots([]), "no ballots"),
        (lambda: parse_ballots(["a>b"], voters=[1, 2]), "1 orders, but 2 counts"),
        (lambda: parse_ballots(["a>b"], voters=[0.5]), "must be an int"),
        (lambda: parse_ballots(["a>b"], voters=[-1]), "negative"),
        (lambda: parse_ballots(["a>b"], labels=["a"]), "'b' is not one of the labels"),
        (lambda: parse_ballots(pd.DataFrame({"ab": [1]})), "goes to read_ballots"),
        (lambda: parse_duels([("a", "b"), "ab"]), r"duel 2: a duel is \(winner, loser\)"),
        (lambda: parse_duels([("a", "b", "c")]), "duel 1: the winner 'c'"),
        (lambda: read_ballots([["a", "b"]]), "parse_ballots and parse_duels take lists"),
        (lambda: read_ballots(pd.DataFrame([[1, 2]], columns=["a", "a"])), "two columns"),
        (
            lambda: read_ballots(pd.DataFrame([[*"abc"], [*"bda"]], columns=["up", "mid", "low"])),
            "--ranking-columns order",
        ),
    ],
)
def test_what_is_no_ballot_is_named(call, message):
    with pytest.raises(InvalidInputError, match=message):
        call()


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (pd.DataFrame({"a": [1, 2], "b": [2, 1], "c": [None, 3]}), {}),
        (pd.DataFrame({"a": [1, 2], "b": [2, 1], "c": [None, 3]}).convert_dtypes(), {}),
        (pd.DataFrame([["a", "b", None], ["b", "a", "c"]]), {}),
        (pd.DataFrame({"order": ["a>b", "b>a>c"], "count": [1.0, 1.0]}), {}),
        (
            pd.DataFrame({"a": [1.234, 0], "b": [-1, 1e-9], "c": [np.nan, -2]}),
            {"ranking_columns": "scores"},
        ),
    ],
)
def test_a_data_frame_has_the_layouts_of_a_file(frame, options):
    profile = read_ballots(frame, **options)
    assert (votes(profile), profile.read_as.format) == ({"a>b": 1, "b>a>c": 1}, "data frame")


def test_a_data_frame_of_duels():
    frame = pd.DataFrame({"x": [7, 7], "y": [8, 9], "won": [8.0, 7.0]})
    assert votes(read_ballots(frame, pairs=("x", "y", "won"))) == {"8>7": 1, "7>9": 1}
    assert votes(read_ballots(frame.rename(columns={"won": "winner"}))) == {"8>7": 1, "7>9": 1}


@pytest.mark.parametrize("name", [None, "model"])
def test_an_index_of_names_is_the_first_column(name):
    frame = pd.DataFrame({"sums": [0.9, 0.5], "maps": [0.2, 0.7], "Mean": [0.55, 0.6]})
    frame.index = pd.Index(["a", "b"], name=name)
    with pytest.raises(InvalidInputError) as refusal:
        read_ballots(frame)
    offered = [set(reading.options) for reading in refusal.value.readings]
    assert {"--transpose", "--ranking-columns", "scores", "--ignore", "Mean"} in offered
    profile = read_ballots(frame, transpose=True, ranking_columns="scores", ignore=4)
    assert (votes(profile), profile.read_as.columns) == (
        {"a>b": 1, "b>a": 1},
        (name or "column 1", "sums", "maps"),
    )


def test_frames_of_wins_scores_and_lists():
    duels = pd.DataFrame({"won": ["a", "a", "b"], "lost": ["b", "b", "a"]})
    wins = pd.crosstab(duels["won"], duels["lost"])
    assert votes(read_ballots(wins, ranking_columns="wins")) == {"a>b": 2, "b>a": 1}
    games = pd.DataFrame({"p": ["a"], "q": ["b"], "r": [False], "s": [True]})
    assert votes(read_ballots(games, pair_scores=list("pqrs"))) == {"b>a": 1}
    lists = pd.DataFrame({"ranking": [["a", "b"], ["b", "a"], ["b"]]})
    assert votes(read_ballots(lists)) == {"a>b": 1, "b>a": 1, "b": 1}


def test_names_in_lists_fold_as_those_in_files():
    assert votes(parse_ballots(["Oak>Elm", "Oak>Elm", "elm>oak"])) == {"Oak>Elm": 2, "Elm>Oak": 1}
    assert parse_duels([("Oak", "Elm"), ("oak", "Elm")], names="exact").labels == (
        "Elm",
        "Oak",
        "oak",
    )


def test_a_number_too_long_to_print_is_abridged():
    assert "voters=100000000000...(5,001 digits))" in repr(
        parse_ballots(["a>b"], voters=[10**5000])
    )


@pytest.mark.parametrize(
    "orders",
    [
        [[("a", 2), ("b", 1)], [("a", 1), ("b", 2)]],
        [row for _, row in pd.DataFrame({"a": [2, 1], "b": [1, 2]}).iterrows()],
    ],
)
def test_positions_are_not_taken_for_names(orders):
    with pytest.raises(InvalidInputError, match="list of names, best first"):
        parse_ballots(orders)


def test_numbered_alternatives_may_tie():
    assert votes(parse_ballots([[1, [2, 3]], [(1, 2), 3]])) == {"1>2=3": 1, "1=2>3": 1}


def test_a_polars_column_of_lists():
    frame = pytest.importorskip("polars").DataFrame({"ranking": [["a", "b"], ["b", "a"]]})
    assert votes(read_ballots(frame)) == {"a>b": 1, "b>a": 1}
