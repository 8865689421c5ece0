from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from exactrank.errors import InvalidInputError
from exactrank.formats import parse_order, parse_preferences
from tests.formats.files import names, offered, pairs, rows

pytestmark = pytest.mark.filterwarnings("error")


def spelt(text):
    """`ab ac` is the set of the pairs (a, b) and (a, c); a digit j stands for Lj."""
    return {tuple(f"L{x}" if x.isdigit() else x for x in pair) for pair in text.split()}


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("b>c>a", ("b", "c", "a")),
        (" New York > 東京 ≻ 1 ", ("New York", "東京", "1")),
        ("a", ("a",)),
        ("A>A->B", ("A", "A-", "B")),
        ('"<=50K" > "a;""b""" > c', ("<=50K", 'a;"b"', "c")),
        ("e\u0301>b", ("é", "b")),
    ],
)
def test_an_order(text, order):
    assert parse_order(text).order == order


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("a>b>a", "'a' appears twice"),
        ("a>b=c", "ties 'b' with 'c'"),
        ("a>b; c>d", "several chains"),
        ("a>>b", "lacks a label"),
        ("a>b>", "lacks a label"),
        ("a>=b", "lacks a label"),
        ("a<b<c", "best first"),
        ("a->b->c", "arrows"),
    ],
)
def test_what_is_no_ranking(text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parse_order(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c>a>b", "ca cb ab"),
        ("a>b=c; d>e", "ab ac de"),
        ("b>c; a>b;", "ab bc ac"),
        ("a=b; b>c", "ac bc"),
        ("a=b", ""),
        ("", ""),
    ],
)
def test_chains_give_their_transitive_closure(text, expected):
    assert pairs(parse_preferences([text], labels="abcde")) == [spelt(expected)]


def test_a_bad_row_of_preferences_is_named():
    with pytest.raises(InvalidInputError, match="row 2: 'z' is not one of the labels"):
        parse_preferences(["a>b", "a>z"], labels="ab")


CHAIN = st.lists(
    st.tuples(st.sampled_from(">>="), st.sampled_from("abcd")),
    min_size=1,
    max_size=3,
    unique_by=lambda step: step[1],
).map(lambda steps: "".join(sign + label for sign, label in steps)[1:])


@settings(max_examples=150)
@given(st.lists(CHAIN, min_size=1, max_size=3))
def test_a_pair_is_ordered_when_every_fitting_weak_order_agrees(chains):
    def fits(at):
        steps = (chain[i : i + 3] for chain in chains for i in range(0, len(chain) - 2, 2))
        return all(at[a] < at[b] if sign == ">" else at[a] == at[b] for a, sign, b in steps)

    every = (dict(zip("abcd", places, strict=True)) for places in product(range(4), repeat=4))
    fitting = list(filter(fits, every))
    if fitting:
        implied = {
            (a, b) for a, b in product("abcd", repeat=2) if all(x[a] < x[b] for x in fitting)
        }
        assert pairs(parse_preferences([";".join(chains)], labels="abcd")) == [implied]
    else:
        with pytest.raises(InvalidInputError, match="contradict"):
            parse_preferences([";".join(chains)])


def test_positions_and_order_are_inverses(dataset):
    text = "x,L1,L2,L3\n7,3,1,2"
    assert rows(dataset(text)) == [[7, spelt("23 21 31")]]
    assert rows(dataset(text, ranking_columns="order")) == [[7, spelt("31 32 12")]]


def test_label_columns_are_found_by_name(dataset):
    read = dataset("l3,x,l1,l2,y\n2,7,3,1,8")
    assert (read.labels, names(read)) == (("L1", "L2", "L3"), ["x", "y"])
    assert rows(read) == [[7, 8, spelt("23 21 31")]]


def test_positions_may_tie_or_be_missing(dataset):
    read = dataset("x;L1;L2;L3\n0;1;1;2\n0;2;;1\n0;?;NA;1\n0;3,0;1,5;1,5")
    assert pairs(read.target) == [spelt("13 23"), spelt("31"), set(), spelt("21 31")]


def test_an_order_of_columns_may_be_partial_or_hold_names(dataset):
    read = dataset("x,L1,L2,L3\n0,3,1,\n0,L2,L3,NA", ranking_columns="order")
    assert pairs(read.target) == [spelt("31"), spelt("23")]
    read = dataset("x,L1,L2\n0,c,a\n0,b,c", ranking_columns="order")
    assert pairs(read.target) == [spelt("ca"), spelt("bc")]


def test_label_columns_in_arff(dataset):
    text = "@attribute x real\n@attribute L1 {2,1}\n@attribute L2 real\n@data\n0,2,1\n0,1,2"
    assert pairs(dataset(text, "d.arff").target) == [spelt("21"), spelt("12")]


def test_a_class_beside_label_columns_is_asked_about(dataset):
    assert offered(dataset, "L1,L2,class\n1,2,a") == ["--target L1 --target L2", "--target class"]


def test_scikit_learn_splits_preferences_by_row():
    _, second = train_test_split(parse_preferences(["a>b", "b>a"]), test_size=1, shuffle=False)
    assert pairs(second) == [spelt("ba")]


def test_target_makes_label_columns_features(dataset):
    assert rows(dataset("L1,L2,c\n0.1,9,a", target="c")) == [[0.1, 9, "a"]]


@pytest.mark.parametrize(
    "text",
    [
        "x,ranking\n1,c>a>b\n2,a=b > c\n3,a>b; c>d\n4,\n5,c>a>b",
        'x;ranking\n1;c>a>b\n2;a=b>c\n3;"a>b;c>d"\n4;?\n5;c>a>b',
        "@relation r\n@attribute x real\n@attribute ranking string\n@data\n"
        "1,c>a>b\n2,a=b>c\n3,'a>b; c>d'\n4,?\n5,c>a>b",
    ],
)
def test_a_column_of_orders(dataset, text):
    read = dataset(text)
    assert read.labels == ("a", "b", "c", "d")
    assert pairs(read.target) == list(map(spelt, ["ca cb ab", "ac bc", "ab cd", "", "ca cb ab"]))


def test_a_column_of_orders_is_the_target_wherever_it_stands(dataset):
    text = "r,x,note\na>b,1,ok\nb>a,2,ok"
    assert rows(dataset(text)) == [[1, "ok", spelt("ab")], [2, "ok", spelt("ba")]]
    assert rows(dataset(text, target="note"))[0] == ["a>b", 1, "ok"]


def test_orders_are_found_by_any_sign_but_not_among_other_words(dataset):
    assert dataset("r,x,port\na≻b,1,S\nb≻a,2,C").read_as.target == ("r",)
    assert dataset("move,x,port\na>b,1,S\nb>a,2,C\nnone,3,S").read_as.target == ("port",)


def test_semicolons_in_every_order_are_not_the_delimiter(dataset):
    assert rows(dataset("x,r\n1,a>b; c>d\n2,b>a; c>d"))[0] == [1, spelt("ab cd")]


def test_a_column_with_few_orders_needs_an_option(dataset):
    text = "x,c\n1,a>b\n2,a\n3,b"
    assert offered(dataset, text) == ["--nominal c", "--ranking-columns order"]
    assert dataset(text, nominal=["c"]).labels == ("a", "a>b", "b")
    assert pairs(dataset(text, ranking_columns="order").target) == [spelt("ab"), set(), set()]


@pytest.mark.parametrize(
    ("text", "reading", "cause"),
    [
        ("x,L1,L2\n1,0,1", "positions", "line 2, column 'L1': '0' is not a position from 1"),
        ("x,L1,L2\n1,1,3", "positions", "line 2, column 'L2': '3' is not a position"),
        ("x,L1,L2\n1,1.2,2", "positions", "'1.2' is not a position.*--target"),
        ("x,L1,L2\n1,a,b", None, "(?s)line 2.*--ranking-columns order"),
        ("x,L1,L3\n1,1,2", "positions", "not L1..Lm in full"),
        ("L1,L2\n1,2", "positions", "no features"),
        ("x,L1,L2\n1,2,2", "order", "line 2: label 'L2' appears twice"),
        ("x,L1,L2\n1,0,1", "order", "line 2, column 'L1': '0' is not a label from 1 to 2"),
        ("x,L1,L2\n1,1,2\n1,2,oops", "order", "line 3, column 'L2': 'oops' is not a label"),
        ("x,r\n1,b>a\n2,a>b>a", "positions", "line 3, column 'r': label 'a' appears twice"),
        ("x,r\n1,a>b\n2,a>b; b>a", "positions", "line 3, column 'r': the chains contradict"),
    ],
)
def test_a_bad_ranked_target(dataset, text, reading, cause):
    with pytest.raises(InvalidInputError, match=cause):
        dataset(text, ranking_columns=reading)


def test_weka_lr_declares_the_labels_of_its_ranking(dataset):
    text = "@relation t\n@attribute L RANKING {c,a,b,d}\n@attribute x real\n@data\n"
    read = dataset(text + "a>b>c,1\n'c>a|b>d',2\n?,3", "d.xarff")
    assert (read.labels, read.read_as.target) == (("c", "a", "b", "d"), ("L",))
    assert rows(read) == [[1, spelt("ab ac bc")], [2, spelt("ca bd")], [3, set()]]
    with pytest.raises(InvalidInputError, match=r"line 5.*'z' is not one of the labels"):
        dataset(text + "a>z,1", "d.xarff")


def test_a_ranked_target_may_have_its_own_column_names(dataset):
    text = "a,x,b,c,id\n3,7,1,2,0"
    read = dataset(text, target=["c", "a", "b"], ignore="id")
    assert (read.labels, rows(read)) == (("c", "a", "b"), [[7, spelt("bc ba ca")]])
    assert str(read.read_as) == (
        "CSV, positions, 1 being best; target 'c', 'a', 'b'; features 'x'; skipped 'id'"
    )
    by_score = dataset(text, target=["a", "b"], ranking_columns="scores", ignore="id")
    assert rows(by_score) == [[7, 2, spelt("ab")]]
    by_place = dataset("x,best,worst\n7,b,a", target=["best", "worst"], ranking_columns="order")
    assert rows(by_place) == [[7, spelt("ba")]]


def test_labels_in_orders_fold_unless_one_order_has_both(dataset):
    text = "x,r\n1,Ada>Bo\n2,bo>Ada\n3,Bo=ADA"
    assert pairs(dataset(text).target) == [{("Ada", "Bo")}, {("Bo", "Ada")}, set()]
    assert len(dataset(text, names="exact", ranking_columns="order").labels) == 4
    assert dataset("x,r\n1,a>A\n2,A>a").labels == ("A", "a")
    places = dataset("x,L1,L2\n1,Ada,Bo\n2,bo,Ada", ranking_columns="order")
    assert pairs(places.target) == [{("Ada", "Bo")}, {("Bo", "Ada")}]


def test_ratings_under_named_labels_are_not_silently_positions(dataset):
    text, target = "x,a,b,c\n1,3,3,1\n2,2,2,3", ["a", "b", "c"]
    expected = ["--ranking-columns scores", "--ranking-columns positions"]
    assert offered(dataset, text, target=target) == expected
    assert pairs(dataset(text, target=target, ranking_columns="scores").target)[0] == spelt("ac bc")
