"""Where pairs met unevenly, Python and the command give the same answer or the same refusal."""

import pytest

import exactrank as er
from exactrank import InvalidInputError, Profile
from exactrank.consensus import aggregate
from exactrank.formats import ballot_distribution, ballot_relation, read_ballots
from exactrank.learn import fit_plackett_luce

ALL, COMPARED, LAST = "--shares all", "--shares compared", "--unranked last"
FUNCTIONS = {"borda": er.borda, "copeland": er.ballot_copeland, "kemeny": er.ballot_kemeny}


def duels(text):
    rows = (f"{x[-2]},{x[-1]},{x[:-2]}" for x in text.split())
    return "\n".join(["winner,loser,count", *rows])


def ballots(text):
    return "\n".join(x.replace(":", ": ") for x in text.split())


@pytest.fixture
def outcome(cli, tmp_path):
    """The first order, or the options on offer, once all three ways in have agreed on it."""

    def run(text, method, options=""):
        (path := tmp_path / "votes.csv").write_text(text)
        finished = cli("aggregate", path, "--method", method, "--json", *options.split())
        found, profile = finished.json, read_ballots(path)
        keywords = dict([options.removeprefix("--").split()] if options else [])
        calls = [lambda: aggregate(profile, method, **keywords).orders]
        if method in FUNCTIONS:
            calls.append(lambda: list(FUNCTIONS[method](profile, **keywords)))
        if finished.status == 0:
            orders = [tuple(profile.labels[a] for a in order) for order in found["orders"]]
            assert all([ranking.order for ranking in call()] == orders for call in calls)
            assert finished.err == ""
            return "".join(orders[0])
        for call in calls:
            with pytest.raises(InvalidInputError) as caught:
                call()
            assert caught.value.cause == found["error"]
        offered = [" ".join(reading["options"]) for reading in found["readings"]]
        assert all(isinstance(run(text, method, option), str) for option in offered)
        return offered

    return run


@pytest.mark.parametrize(
    ("text", "method", "expected"),
    [
        (duels("2ab 2ac 10bc"), "borda", "abc"),
        (duels("1xy 1xz 1xw 9yz 9zw 9yw"), "borda", "xyzw"),
        (duels("2ab 2ac 10bc"), "ric-p", "abc"),
        (duels("2ab 2ac 10bc"), "spearman", [ALL]),
        (duels("10ab 6bc 4cb"), "borda", [COMPARED, ALL]),
        (duels("10ab 6bc 4cb"), "ric-p", [COMPARED, ALL]),
        (duels("10ab 6bc 4cb"), "copeland", "abc"),
        (duels("10ab 6bc 4cb"), "kemeny", "abc"),
        (duels("10ab 6bc 4cb"), "bradley-terry", "abc"),
        (duels("9ab 1bc 1bd 1be"), "copeland", [COMPARED, ALL]),
        (duels("1ab 1cd 1de 1ce"), "copeland", [COMPARED, ALL]),
        (ballots("2:a>b 2:a>c 10:b>c"), "borda", [COMPARED, ALL, LAST]),
        (ballots("2:a>b 2:a>c 10:b>c"), "ric-p", [COMPARED, ALL, LAST]),
        (ballots("10:a>b 6:b>c 4:c>b"), "borda", [COMPARED, ALL, LAST]),
        (ballots("3:a>b>c 7:b>c"), "borda", [COMPARED, ALL, LAST]),
        (ballots("3:a>b>c 1:b>c"), "borda", "abc"),
        (ballots("3:a>b 3:b>c"), "borda", "abc"),
    ],
)
def test_an_answer_or_the_readings_that_give_one(outcome, text, method, expected):
    assert outcome(text, method) == expected


def test_the_chosen_shares_decide(outcome):
    text = ballots("2:a>b 2:a>c 10:b>c")
    assert [outcome(text, "borda", option) for option in (ALL, COMPARED)] == ["bac", "abc"]


@pytest.mark.parametrize("method", ["borda", "kemeny", "bradley-terry"])
def test_a_duel_cannot_put_the_others_last(outcome, method):
    assert outcome(duels("2ab 2ac 10bc"), method, LAST) == ["--unranked unknown"]


def test_the_refusal_names_the_pair_and_a_profile_built_by_hand_gets_the_definition(tmp_path):
    (path := tmp_path / "duels.csv").write_text(duels("10ab 6bc 4cb"))
    profile = read_ballots(path)
    with pytest.raises(InvalidInputError, match=r"'a' and 'c'.*bradley-terry and kemeny"):
        er.borda_scores(profile)
    expected = {"a": 25, "b": 16, "c": 19}
    assert er.borda_scores(Profile(profile.labels, profile.ballots)) == expected
    assert er.spec.borda_scores(profile) == expected


def test_kemeny_ties_groups_that_never_met_and_names_them(cli, tmp_path):
    (path := tmp_path / "duels.csv").write_text(duels("1ab 1cd"))
    text = cli("aggregate", path, "--method", "kemeny").out
    assert "{'a', 'b'}, {'c', 'd'}" in text
    assert "6 orders tie" in text


def test_what_the_file_declares_of_the_unranked_holds_everywhere(outcome, tmp_path):
    text = "1st choice,2nd choice\na,\na,\na,\nb,a\n"
    for method in "borda", "copeland", "kemeny", "bradley-terry", "footrule":
        assert outcome(text, method) == "ab"
    assert outcome(text, "kemeny", "--unranked unknown") == "ba"
    profile = read_ballots(tmp_path / "votes.csv")
    assert er.tally(profile) == [[0, 3], [1, 0]]
    assert er.marginals(ballot_distribution(profile)) == ballot_relation(profile)
    assert fit_plackett_luce(profile).weights["a"] == pytest.approx(3 / 4)


def test_a_reading_of_the_file_is_offered_only_with_the_shares_that_it_needs(cli, tmp_path):
    (path := tmp_path / "stars.csv").write_text("a,b,c\n" + 2 * "5,4,\n5,,4\n" + 10 * ",5,4\n")
    words = "aggregate", path, "--method", "borda", "--json"
    offered = [reading["options"] for reading in cli(*words).json["readings"]]
    assert ["--ranking-columns", "scores", "--shares", "compared"] in offered
    assert {cli(*words, *options).status for options in offered} == {0}
