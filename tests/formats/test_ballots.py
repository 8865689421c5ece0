import pytest

from exactrank.errors import InvalidInputError
from tests.formats.files import quietly, votes

pytestmark = pytest.mark.filterwarnings("error")

VOTES = {"a>b>c": 2, "c>a=b": 1, "b>a": 1}
CELLS = "a,b,c\nc,a=b\nb,a\na,b,c\n"
TEXT = "a>b>c\nc>b=a\nb>a\na > b > c\n"
POSITIONS = "a,b,c\n1,2,3\n2,2,1\n2,1,\n1,2,3\n"

SAME = {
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
    "orders and remarks": "n,order,Remarks\n2,a>b>c,ok\n1,c>a=b,\n1,b>a,ok",
    "places and remarks": "n,1st,2nd,3rd,Remarks\n2,a,b,c,ok\n1,c,a=b\n1,b,a,,ok",
    "a form's export": "Timestamp,a,b,c\n9:00,1st,2nd,3rd\n9:01,2,2,1\n9:02,2,1,\n9:03,1,2,3",
}


@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_give_the_same_profile(ballots, form):
    profile = ballots(SAME[form])
    assert (profile.labels, profile.voters, votes(profile)) == (("a", "b", "c"), 4, VOTES)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Club vote\n\n" + CELLS, "line 1: 'Club vote'"),
        ("Club vote\nranking\n" + TEXT, "line 1: 'Club vote'"),
        ("Club vote,,\n,,\n" + POSITIONS, "line 1: 'Club vote'"),
        ("a,b,c,Why\n1,2,3,P\n2,2,1,Q\n2,1,,R\n1,2,3,S", "'Why'"),
    ],
)
def test_what_is_skipped_unasked_gets_a_warning(ballots, text, named):
    with pytest.warns(UserWarning, match=named):
        assert votes(ballots(text)) == VOTES


@pytest.mark.parametrize(
    ("text", "offered", "keywords", "expected"),
    [
        ("x,y\na,b\nb,a", "--header", {"header": True}, {"a>b": 1, "b>a": 1}),
        ("x,y\na,b", "--no-header", {"header": False}, {"x>y": 1, "a>b": 1}),
        ("May\na>b", "--skip-lines 1", {"skip_lines": 1}, {"a>b": 1}),
        ("2,a,b,c\n1,c,a=b\n1,b,a", "--count-column 1", {"count_column": 1}, VOTES),
        ("9,a>b\n4,a>b", "--ignore 1", {"ignore": 1}, {"a>b": 2}),
        ("x,a,b\ny,a,b\nz,a,b", "--ignore 1", {"ignore": ["1"]}, {"a>b": 3}),
        ("w,1st,2nd\n3,a,b", "--count-column w", {"count_column": "w"}, {"a>b": 3}),
        ("m,n\n2,1", "--count-column none", {"count_column": "none"}, {"n>m": 1}),
        ("cost,weight\n1,2", "--count-column none", {"count_column": "none"}, {"cost>weight": 1}),
        ("a b\nb a", "--delimiter space", {"delimiter": "space"}, {"a>b": 1, "b>a": 1}),
        ("c1,c2,c3\n3,1,2", "--ranking-columns order", {"ranking_columns": "order"}, {"3>1>2": 1}),
        (
            "c1,c2\n2,1",
            "--ranking-columns positions",
            {"ranking_columns": "positions"},
            {"c2>c1": 1},
        ),
        ("x,y\n0.5,0.25", "--lower-is-better all", {"lower_is_better": "all"}, {"y>x": 1}),
        (",x,y\nx,0,2\ny,0,0", "--ranking-columns wins", {"ranking_columns": "wins"}, {"x>y": 2}),
        ("a,b,winner\nx,y,0", "--outcomes 1 0", {"outcomes": (1, 0)}, {"y>x": 1}),
        (
            "home,away,r,s\nx,y,0,3",
            "--pair-scores home away r s",
            {"pair_scores": ("home", "away", 3, 4)},
            {"y>x": 1},
        ),
        (
            "task,model,f1\nu,a,1\nu,b,2\nv,a,3\nv,b,4",
            "--long task model f1",
            {"long": ("task", "model", "f1")},
            {"b>a": 2},
        ),
        ("7>8\n7.0>8\n7", "--names fold", {"names": "fold"}, {"7>8": 2, "7": 1}),
    ],
)
def test_each_offered_option_has_a_keyword(ballots, text, offered, keywords, expected):
    with pytest.raises(InvalidInputError, match=r"ballots\.csv") as refusal:
        ballots(text)
    assert offered in [" ".join(reading.options) for reading in refusal.value.readings]
    assert votes(quietly(ballots, text, **keywords)) == expected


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


def test_a_voter_may_rank_nothing(ballots):
    assert votes(ballots("count,order\n3,a>b\n2,")) == {"a>b": 3, "": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CELLS + "a,b,a", "line 5: alternative 'a'"),
        (CELLS + "{a,b},c", "line 5: '{a'"),
        (TEXT + "a>b; c>d", "column 2"),
        ("Doe, J>Roe, K\nRoe, K>Doe, J", "line 1, column 1: 'Doe'"),
        ("a>b\n3 b>a", "'3 b'"),
        ("a,b,c,3\nb,a,2", "column 4"),
        ("count,order\n1.5,a>b", "line 2: '1.5'"),
        ('count,order\n"1,20",a>b', "line 2: '1,20'"),
        ("count,order\n,a>b", "line 2: ''"),
        ("1st,2nd\na,b,c", "line 2: 3 cells"),
        ("1st,2nd\n", "a header but no rows"),
        ("a,b\n1,2\n1,x", "line 3, column 'b': 'x'"),
        ("@relation r\n", "ARFF"),
    ],
)
def test_a_bad_file_is_an_error_that_names_the_place(ballots, text, cause):
    with pytest.raises(InvalidInputError, match=f"ballots.csv.*{cause}"):
        quietly(ballots, text)


@pytest.mark.parametrize("note", ["relev\u00e9", "releve\u0301"])
def test_a_note_is_no_ballot_however_its_accents_are_stored(ballots, note):
    with pytest.raises(InvalidInputError, match="line 5"):
        ballots(f"{TEXT}{note}\n")
