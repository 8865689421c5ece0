import pytest

from exactrank.errors import InvalidInputError
from tests.formats.files import quietly, votes

pytestmark = pytest.mark.filterwarnings("error")

VOTES = {"a>b>c": 2, "c>a=b": 1, "b>a": 1}
CURRENT = """\
# DATA TYPE: toi
# NUMBER ALTERNATIVES: 3
# NUMBER VOTERS: 4
# NUMBER UNIQUE ORDERS: 3
# ALTERNATIVE NAME 1: a
# ALTERNATIVE NAME 2: b
# ALTERNATIVE NAME 3: c
2: 1,2,3
1: 3,{1,2}
1: 2,1
"""
LEGACY = "3\n1,a \n2,b \n3,c \n4,4,3\n2,1,2,3\n1,3,{1,2}\n1,2,1\n"
CELLS = "a,b,c\nc,a=b\nb,a\na,b,c\n"
TEXT = "a>b>c\nc>b=a\nb>a\na > b > c\n"
POSITIONS = "a,b,c\n1,2,3\n2,2,1\n2,1,\n1,2,3\n"

SAME = {
    "current": CURRENT,
    "legacy": LEGACY,
    "spaces": CURRENT.replace("3,{1,2}", " 3 , { 2, 1 } "),
    "an order listed twice": CURRENT.replace("2: 1,2,3", "1: 1,2,3\n\n1: 1,{2},3"),
    "an order of nobody": CURRENT.replace("ORDERS: 3", "ORDERS: 4") + "0: 3,2,1",
    "legacy from a spreadsheet": LEGACY.replace("\n", ",,\r\n"),
    "UTF-16": CURRENT.encode("utf-16"),
    "cells": CELLS,
    "cells with semicolons": CELLS.replace(",", ";"),
    "cells with tabs": CELLS.replace(",", "\t"),
    "cells with gaps": CELLS.replace("b,a\n", "b,,a,\n,,,\n"),
    "places": "1st,2nd,3rd\n" + CELLS,
    "places in words": "First choice,Second choice,Third choice\n" + CELLS,
    "places in numbers": "1,2,3\n" + CELLS,
    "places in another language": "Platz 1,Platz 2,Platz 3\n" + CELLS,
    "places out of order": "rank3,rank1,rank2\nc,a,b\n,c,a=b\n,b,a\nc,a,b",
    "places twice": "1st,2nd,3rd\n" + CELLS.replace("b,a\n", "1st,2nd,3rd\nb,a\n"),
    "places and voters": "Voter ID,1st,2nd,3rd\n1,a,b,c\n2,c,a=b\n3,b,a\n4,a,b,c",
    "places and counts": "1st,2nd,3rd,votes\na,b,c,2\nc,a=b,,1\nb,a,,1",
    "pandas": ",0,1,2\n0,a,b,c\n1,c,a=b,\n2,b,a,\n3,a,b,c",
    "one heading for the cells": "count,order\n2,a,b,c\n1,c,a=b\n1,b,a",
    "text": TEXT,
    "text with a header": "Ranking\n" + TEXT,
    "text with a comment": "# club vote\n" + TEXT,
    "text and counts": "count;order\n2,0;a>b>c\n1;c>a=b\n1;b>a",
    "counts with exponents": "count,order\n2.0E+00,a>b>c\n1E+00,c>a=b\n1,b>a",
    "positions with exponents": POSITIONS.replace("2", "2E+00"),
    "counts last": "ballot,Number of voters\na>b>c,2\nc>a=b,1\nb>a,1",
    "counts and colons": "2: a>b>c\n1: c>a=b\n1: b>a",
    "counts and crosses": "2 × a,b,c\n1 x c,a=b\n1× b,a",
    "positions": POSITIONS,
    "positions and counts": "count,a,b,c\n2,1,2,3\n1,2.5,2.5,1\n1,2,1,NA",
    "a form's export": "Timestamp,a,b,c\n9:00,1st,2nd,3rd\n9:01,2,2,1\n9:02,2,1,\n9:03,1,2,3",
}


@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_give_the_same_profile(ballots, form):
    profile = ballots(SAME[form])
    assert (profile.labels, profile.voters, votes(profile)) == (("a", "b", "c"), 4, VOTES)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CURRENT.replace("toi", "soi"), "some have ties"),
        ("Club vote\n\n" + CELLS, "line 1: 'Club vote' is skipped as a title"),
        ("Club vote\nranking\n" + TEXT, "skipped as a title"),
        ("Club vote,,\n,,\n" + POSITIONS, "skipped as a title"),
        ("n,order,Remarks\n2,a>b>c,ok\n1,c>a=b,\n1,b>a,ok", "left out.*'Remarks'"),
        ("n,1st,2nd,3rd,Remarks\n2,a,b,c,ok\n1,c,a=b\n1,b,a,,ok", "left out.*'Remarks'"),
        ("Name,a,b,c\nP,1,2,3\nQ,2,2,1\nR,2,1,\nS,1,2,3", "left out.*'Name'"),
    ],
)
def test_the_same_profile_with_a_warning(ballots, text, warning):
    with pytest.warns(UserWarning, match=warning):
        assert votes(ballots(text)) == VOTES


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("x,y\na,b\nb,a", "line 1.*--header", {"header": True}, {"a>b": 1, "b>a": 1}),
        ("x,y\na,b", "line 1.*--no-header", {"header": False}, {"x>y": 1, "a>b": 1}),
        ("note\na>b", "line 1.*--skip-lines", {"skip_lines": 1}, {"a>b": 1}),
        ("1,a>b\n2,b>a", "--count-column 1", {"count_column": "1"}, {"a>b": 1, "b>a": 2}),
        ("1,a>b\n2,b>a", "--ignore 1", {"ignore": ["1"]}, {"a>b": 1, "b>a": 1}),
        ("9,a>b\n4,a>b", "--ignore 1", {"ignore": ["1"]}, {"a>b": 2}),
        ("x,a,b\ny,a,b\nz,a,b", "--ignore 1", {"ignore": ["1"], "header": False}, {"a>b": 3}),
        ("age,order\n30,a>b", "line 2.*--ignore 1", {"ignore": ["age"]}, {"a>b": 1}),
        ("w,1st,2nd\n3,a,b", "--count-column 'w'", {"count_column": "w"}, {"a>b": 3}),
        ("m,n\n2,1", "--count-column none", {"count_column": "none"}, {"n>m": 1}),
        ("cost,weight\n1,2", "--count-column none", {"count_column": "none"}, {"cost>weight": 1}),
        ("a b\nb a", "--delimiter", {"delimiter": "space"}, {"a>b": 1, "b>a": 1}),
        ("c1,c2,c3\n3,1,2", "two readings", {"ranking_columns": "order"}, {"3>1>2": 1}),
        ("c1,c2,c3\n3,1,2", "two readings", {"ranking_columns": "positions"}, {"c2>c3>c1": 1}),
        (
            "5,1,2\n2,2,1",
            "--count-column 1",
            {"count_column": "1", "ranking_columns": "order"},
            {"1>2": 5, "2>1": 2},
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    ballots, text, message, options, expected
):
    with pytest.raises(InvalidInputError, match=f"ballots.csv.*{message}"):
        ballots(text)
    assert votes(ballots(text, **options)) == expected


def test_numbers_as_alternatives_or_positions(ballots):
    with pytest.raises(InvalidInputError, match="--ranking-columns positions"):
        ballots("3,1,2\n1,2,3")
    assert votes(ballots("3,1,2", ranking_columns="positions")) == {"2>3>1": 1}
    assert votes(ballots("1st,2nd,3rd\n3,1,2")) == {"3>1>2": 1}
    assert votes(ballots("L1,L2,L3\n3,1,2")) == {"L2>L3>L1": 1}


def test_names_are_kept_as_written(ballots):
    assert ballots("=1+1;Doe, J. (D);[red];猫\n猫;[red]").labels == (
        "=1+1",
        "Doe, J. (D)",
        "[red]",
        "猫",
    )
    named = CURRENT.replace(": a", ": São Tomé: {north}, #1")
    assert ballots(named).labels == ("São Tomé: {north}, #1", "b", "c")


def test_a_voter_may_rank_nothing(ballots):
    assert votes(ballots("count,order\n3,a>b\n2,")) == {"a>b": 3, "": 2}
    assert votes(ballots("# NUMBER ALTERNATIVES: 2\n3: 2,1\n2:")) == {"2>1": 3, "": 2}


@pytest.mark.parametrize(
    ("text", "warning", "labels"),
    [
        ("a,b\nb,A\nb,a", "'A' and 'a'", ("A", "a", "b")),
        (CURRENT.replace(": c", ": b"), "several alternatives", ("a", "b (2)", "b (3)")),
    ],
)
def test_doubtful_alternatives_get_a_warning(ballots, text, warning, labels):
    with pytest.warns(UserWarning, match=warning):
        assert ballots(text).labels == labels


def test_preflib_without_a_header(ballots):
    with pytest.warns(UserWarning, match="declares no alternatives"):
        assert votes(ballots("3: 2,10\n1: 10", "b.SOI")) == {"2>10": 3, "10": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CURRENT + "1: 1,2,1", "line 11: alternative 1 appears twice"),
        (CURRENT + "1: 1,{2,1}", "line 11: alternative 1 appears twice"),
        (CURRENT + "1: 1,4", "line 11: '4' is not one of the alternatives"),
        (CURRENT + "1: 0,1", "line 11: '0' is not one of the alternatives"),
        (CURRENT + "1: 1,{2,3", "line 11: .* is not an order"),
        (CURRENT + "1: {1,{2}}", "line 11: .* is not an order"),
        (CURRENT + "-1: 1,2", "line 11: '-1' is not a whole number"),
        (CURRENT + "1,2,3", "line 11: expected a ballot"),
        (CURRENT.replace("toi", "cat"), "line 1: the data type is 'cat'"),
        (CURRENT.replace("NAME 3", "NAME 2"), "line 7: alternative 2 has two names"),
        (CURRENT.partition("2: 1")[0], "no ballots"),
        (LEGACY + "1,2,2", "line 9: alternative 2 appears twice"),
        (CELLS + "a,b,a", "line 5: alternative 'a' appears twice"),
        (CELLS + "{a,b},c", "line 5: .* stray bracket"),
        (TEXT + "a>b; c>d", "line 5: .*one order"),
        ("Doe, J>Roe, K\nRoe, K>Doe, J", "line 1: .* in quotes if it holds the delimiter"),
        ("a>b\n3 b>a", "'3 b' looks like a count"),
        ("a,b,c,3\nb,a,2", "each row ends with a number"),
        ("count,order\n1.5,a>b", "line 2: '1.5' is not a whole number"),
        ('count,order\n"1,20",a>b', "line 2: '1,20' is not a whole number"),
        ("count,order\n,a>b", "line 2: '' is not a whole number"),
        ("1st,2nd\na,b,c", "line 2: 3 cells under a header of 2"),
        ("1st,2nd\n", "no ballots"),
        ("a,b\n0,1", "line 2: 0 under 'a' is not a position"),
        ("voter,candidate,rank\n1,a,1\n1,b,2", "mix numbers with names"),
        ("@relation r\n", "ARFF"),
    ],
)
def test_a_bad_file_is_an_error_that_names_the_place(ballots, text, cause):
    with pytest.raises(InvalidInputError, match=f"ballots.csv.*{cause}"):
        quietly(ballots, text)
