"""Files that invite a misreading: each is read rightly, or draws advice that leads there."""

import io
import shlex
import sys
import warnings

import pytest

from exactrank.cli.main import parse
from exactrank.cli.reading import load_ballots
from exactrank.errors import InvalidInputError
from tests.formats.files import saved, votes

VENUES = {"Loft>Barn>Pier": 1, "Loft>Pier>Barn": 1, "Barn>Loft>Pier": 1}
DUELS = {"bee>ant": 2, "cat>ant": 1, "cat>bee": 1, "ant=cat": 1}
DRINKS = {"tea>milk>juice": 3, "milk>tea>juice": 2, "milk>juice>tea": 1}

GRID = "Timestamp,Rank them [Barn],Rank them [Loft],Rank them [Pier]\n"
POSITIONS = "9:00,{1},{0},{2}\n9:05,{2},{0},{1}\n9:07,{0},{1},{2}\n"
LISTS = "ID,Start time,Email,Name,Rank them\n1,9:00,anonymous,,Loft;Barn;Pier;\n"
LISTS += "2,9:05,anonymous,,Loft;Pier;Barn;\n3,9:07,anonymous,,Barn;Loft;Pier;\n"
QUALTRICS = """\
Progress,ResponseId,Q1_1,Q1_2,Q1_3,Q1_3_TEXT
Progress,Response ID,Rank - now - Barn,Rank - now - Loft,Rank - now - Pier,Rank - now - Pier - Text
"{""ImportId"":""progress""}",x,x,x,x,x
100,R_a,2,1,3,
100,R_b,3,1,2,far
100,R_c,1,2,3,
"""
LOG = "ant,bee,{b}\nant,cat,{c}\nbee,cat,{c}\nant,bee,{b}\nant,cat,{tie}\n"
TREES = '3 1\n4 2 1 3 0\n2 1 3 0\n1 3 2 0\n0\n"Oak"\n"Elm"\n"Ash"\n"Tree vote"\n'
TREE_VOTES = {"Elm>Oak>Ash": 4, "Oak>Ash": 2, "Ash>Elm": 1}

READ_AS_THEY_ARE = {
    "grid": (GRID + POSITIONS.format("1st choice", "2nd choice", "3rd choice"), VENUES),
    "grid of words": (GRID + POSITIONS.format("First", "Second", "Last"), VENUES),
    "grid of choices": (GRID + POSITIONS.format("First choice", "Second choice", "3rd"), VENUES),
    "ranks": ("id,Barn,Loft,Pier\n" + POSITIONS.format("Rank 1", "Rank 2", "Rank 3"), VENUES),
    "grid of places": (
        "Zeit,Pick [2nd choice],Pick [1st choice],Name\n9:00,a,b,Ann\n9:01,b,c,Bo",
        {"b>a": 1, "c>b": 1},
    ),
    "lists": (LISTS, VENUES),
    "lists with commas": ('voter,ranking\n1,"a, b"\n2,"b, a"', {"a>b": 1, "b>a": 1}),
    "three header rows": (QUALTRICS, VENUES),
    "two header rows": (QUALTRICS.replace(QUALTRICS.splitlines()[2] + "\n", ""), VENUES),
    "question over its items": (
        "Respondent ID,Collector ID,Rank them,,,Why?\n,,Barn,Loft,Pier,Open-Ended Response\n"
        "71,4,2,1,3,cheap\n72,4,3,1,2,\n73,4,1,2,3,\n",
        VENUES,
    ),
    "duels by column": (
        "model_a,model_b,winner\n" + LOG.format(b="model_b", c="model_b", tie="tie"),
        DUELS,
    ),
    "duels by name": ("home,away,Winner\n" + LOG.format(b="bee", c="Cat", tie="draw"), DUELS),
    "duels by letter": ("a,b,winner\n" + LOG.format(b="B", c="B", tie="tie (bothbad)"), DUELS),
    "duels by number": ("p1,p2,winner\n" + LOG.format(b=2, c=2, tie="draw"), DUELS),
    "duels by a respelt column": (
        "Model A,Model B,Winner\n" + LOG.format(b="model_b", c="model b", tie="tie"),
        DUELS,
    ),
    "brackets in an item": ("id,Q [a [old]],Q [b]\n1,2nd choice,1st choice", {"b>a [old]": 1}),
    "duels among other columns": (
        "prompt,reply_a,reply_b,model_a,model_b,winner,judge\n"
        "p,yes,no,ant,bee,b,u1\nq,hm,oh,bee,cat,a,u2",
        {"bee>ant": 1, "bee>cat": 1},
    ),
    "contestants called as columns": ("a,b,winner\nb,a,a\nc,d,b", {"b>a": 1, "d>c": 1}),
    "winner and loser": ("winner,loser\ncat,bee\ncat,ant", {"cat>bee": 1, "cat>ant": 1}),
    "counted duels": ('day,Loser,Winner,count\nMay 1,ant,bee,"1,200"', {"bee>ant": 1200}),
    "an alternative called winner": (
        "winner,loser\nloser,winner",
        {"winner>loser": 1, "loser>winner": 1},
    ),
    "positions of one called winner": (
        "x1,y,winner\n2,3,1\n3,2,1",
        {"winner>x1>y": 1, "winner>y>x1": 1},
    ),
    "positions of a winner and a loser": (
        "winner,loser,bye\n2,3,1\n,1,",
        {"bye>winner>loser": 1, "loser": 1},
    ),
    "games of chess": ("p,q,winner\nx,y,0-1\nx,y,½-½\nx,y,0.5-0.5", {"y>x": 1, "x=y": 2}),
    "numbered places over codes": (
        "id,Q1[1],Q1[2],Q1[3]\n1,A2,A3,A1\n2,A3,A2,A1",
        {"A2>A3>A1": 1, "A3>A2>A1": 1},
    ),
    "numbered names at one end": ("No 1>No 2\nNo 1>No 3", {"No 1>No 2": 1, "No 1>No 3": 1}),
    "numbers as names": ("2024,2025\n1,2\n2,1", {"2024>2025": 1, "2025>2024": 1}),
    "vote record": (
        "Cast Vote Record,Precinct,Mayor 2nd Choice,Mayor 1st Choice\n1,East,Oak,Elm\n2,East,,Oak",
        {"Elm>Oak": 1, "Oak": 1},
    ),
    "thousands": ('count,order\n"1,200",a>b\n"2,000",b>a', {"a>b": 1200, "b>a": 2000}),
    "thousands with points": ("count;order\n1.000;a>b\n35;b>a", {"a>b": 1000, "b>a": 35}),
    "thousands before a colon": ("1,200: a>b\n35: b>a", {"a>b": 1200, "b>a": 35}),
    "BLT": (TREES, TREE_VOTES),
    "BLT with all its parts": (
        '# 26\n4 2\n-2\n(x1) 4 3 2 1=4 0 # late\n2 2 0\n1 4 - 1 0\n0\n"Oak" "Fir"\nElm\nAsh\nVote',
        {"Elm>Ash=Oak": 4, "": 2, "Ash>Oak": 1},
    ),
    "names that hold others and meet them": (
        "tea>tea (iced)>milk\nmilk>tea",
        {"tea>tea (iced)>milk": 1, "milk>tea": 1},
    ),
    "all agree on a place": ("a,b,c\na,c,b\na,b,c", {"a>b>c": 2, "a>c>b": 1}),
}

# The file, what its message must advise, the options that follow the advice, and the right result.
ADVISED = {
    "grid in another language": (
        GRID + POSITIONS.format("1. Wahl", "2. Wahl", "3. Wahl"),
        "--ranking-columns positions",
        None,
        VENUES,
    ),
    "grid of points": (
        GRID + POSITIONS.format("3 points", "2 points", "1 point"),
        "--ranking-columns scores",
        None,
        VENUES,
    ),
    "names under names": (
        "id,best,worst\n1,a,b\n2,b,a",
        "--ranking-columns order",
        None,
        {"a>b": 1, "b>a": 1},
    ),
    "a grid with a way out": (
        "id,Q [a],Q [b],Q [c]\n1,2nd choice,1st choice,No opinion\n2,3rd choice,1st choice,2nd",
        "--blank 'No opinion'",
        None,
        {"b>a": 1, "b>c>a": 1},
    ),
    "the loser first": (
        "id,loser_name,winner_name\n1,bee,cat\n2,ant,cat\n3,ant,bee",
        "--pairs W L W",
        "--pairs winner_name loser_name winner_name",
        {"cat>bee": 1, "cat>ant": 1, "bee>ant": 1},
    ),
    "marks in brackets": (
        "rank1,rank2\nOak,(blank)\n$UNDERVOTE,Elm\nElm,Oak\nOak,Elm",
        "--blank '$UNDERVOTE'",
        "--blank '$UNDERVOTE' --blank '(blank)'",
        {"Oak": 1, "Elm": 1, "Elm>Oak": 1, "Oak>Elm": 1},
    ),
    "two grids": (
        "id,Q [a],Q [b],R [x],R [y]\n1,2nd choice,1st choice,1st choice,2nd choice",
        "--column 'Q'",
        None,
        {"b>a": 1},
    ),
    "two grids of numbers": (
        "id,Q [a],Q [b],R [x],R [y]\n1,2,1,1,2",
        "--column",
        "--column R",
        {"R [x]>R [y]": 1},
    ),
    "a count beside a grid": (
        "Anzahl,Q [a],Q [b]\n7,2nd choice,1st choice",
        "--count-column 'Anzahl'",
        None,
        {"b>a": 7},
    ),
    "two lists": ("ID,Q,R\n1,a;b;,x;y;\n2,b;a;,x;y;", "--column 'Q'", None, {"a>b": 1, "b>a": 1}),
    "short lists": ("ID,Name,Q\n1,A,a;b;\n2,B,b;c;", "--column 'Q'", None, {"a>b": 1, "b>c": 1}),
    "duels under other headings": (
        "left,right,choice\n" + LOG.format(b="right", c="right", tie="tie"),
        "--pairs A B WINNER",
        "--pairs left right choice",
        DUELS,
    ),
    "duels without a header": (
        LOG.format(b="bee", c="cat", tie="tie"),
        "--pairs",
        "--pairs 1 2 3",
        DUELS,
    ),
    "an unplayed duel": ("a,b,winner\nx,y,y\nx,y,y\nx,z,", "--blank ''", None, {"y>x": 2}),
    "duels with counts": (
        "winner,loser,Anzahl\nx,y,3",
        "--count-column 'Anzahl'",
        None,
        {"x>y": 3},
    ),
    "three places": (
        "winner,second,loser\na,b,c\nb,c,a",
        "--ranking-columns order",
        "--ranking-columns order --header",
        {"a>b>c": 1, "b>c>a": 1},
    ),
    "scores": (
        "benchmark,ant,bee,cat\nreading,71.5,88,64\nsums,90,82.5,82.50",
        "--ranking-columns scores",
        None,
        {"bee>ant>cat": 1, "ant>bee=cat": 1},
    ),
    "scores that floats would tie": (
        "task;a;b;c\nx;-0,10000000000000000001;-0,1;NA\ny;7%;12,5 %;",
        "--ranking-columns scores",
        None,
        {"b>a": 2},
    ),
    "a mean among scores": (
        "task,a,b,Mean\nx,7,5,6\ny,1,3,2",
        "--ignore 'Mean'",
        "--ranking-columns scores --ignore Mean",
        {"a>b": 1, "b>a": 1},
    ),
    "a total that fits": (
        "a,b,total\n1,2,3\n2,1,3",
        "--ignore 'total'",
        None,
        {"a>b": 1, "b>a": 1},
    ),
    "one ballot": ("a,b,c", "--no-header", None, {"a>b>c": 1}),
    "a row above the header": ("Q,,\na,b,c\n2,1,3", "--skip-lines", "--skip-lines 1", {"b>a>c": 1}),
    "Windows-1250": ("ř>b".encode("cp1250"), "--encoding", "--encoding cp1250", {"ř>b": 1}),
    "another delimiter": ("a b\nb a", "--delimiter", "--delimiter space", {"a>b": 1, "b>a": 1}),
    "ratings": (
        "a,b,c,d\n4,4,2,3\n3,4,3,3",
        "--ranking-columns scores",
        None,
        {"a=b>d>c": 1, "b>a=c=d": 1},
    ),
    "a row for each alternative": (
        ",Ann,Bob,Cy\ntea,1,2,1\nmilk,2,1,3\njuice,3,3,2",
        "--transpose",
        None,
        {"tea>milk>juice": 1, "milk>tea>juice": 1, "tea>juice>milk": 1},
    ),
    "more rows than voters": (
        ",Ann,Bob\nx,1,3\ny,2,1\nz,3,2",
        "--transpose",
        None,
        {"x>y>z": 1, "y>z>x": 1},
    ),
    "bookkeeping": (
        "ballot_id,precinct,Oak,Elm,Ash,overvote_rank\nk1,,1,2,3,\nk2,,1,1,2,1\nk3,,3,1,2,",
        "--column",
        "--column Oak --column Elm --column Ash",
        {"Oak>Elm>Ash": 1, "Elm=Oak>Ash": 1, "Elm>Ash>Oak": 1},
    ),
    "an empty column": (
        "a,note,b\n1,,2\n2,,1",
        "--column",
        "--column a --column b",
        {"a>b": 1, "b>a": 1},
    ),
    "precincts": (
        "North,a,b\nNorth,b,a\nSouth,a,b\nSouth,a,b",
        "--ignore 1",
        None,
        {"a>b": 3, "b>a": 1},
    ),
    "addresses": ("a,b,x@y\nb,a,z@y\na,b,x@y", "--ignore 3", None, {"a>b": 2, "b>a": 1}),
    "counts in German": (
        "Anzahl;tea;milk;juice\n3;1;2;3\n2;2;1;3\n1;3;1;2",
        "--count-column 'Anzahl'",
        None,
        DRINKS,
    ),
    "totals": (
        "a,b,total\n1,2,40\n2,1,2",
        "'total'",
        "--count-column total",
        {"a>b": 40, "b>a": 2},
    ),
    "groups": (
        "a,group,b\n1,1,2\n2,1,1",
        "--column",
        "--column a --column b",
        {"a>b": 1, "b>a": 1},
    ),
    "counts after orders": (
        "tea>milk>juice: 3\nmilk>tea>juice: 2\nmilk>juice>tea: 1",
        "--delimiter :",
        "--delimiter : --count-column 2",
        DRINKS,
    ),
    "voters before orders": (
        "Ann: a>b>c\nBob: a>c>b",
        "--delimiter :",
        "--delimiter : --ignore 1",
        {"a>b>c": 1, "a>c>b": 1},
    ),
    "a name that only looks like notation": (
        "x>a ~ b\na ~ b>x",
        "--ranking-columns order",
        None,
        {"x>a ~ b": 1, "a ~ b>x": 1},
    ),
    "overvotes": (
        "rank1,rank2,rank3\nOak,undervote,Elm\novervote,Oak,Elm",
        "--blank 'overvote'",
        "--blank overvote --blank UNDERVOTE",
        {"Oak>Elm": 2},
    ),
    "marks twice": (
        "rank1,rank2,rank3\nOak,leer,leer\nElm,Oak,leer",
        "--blank 'leer'",
        None,
        {"Oak": 1, "Elm>Oak": 1},
    ),
    "repeats": (
        "rank1,rank2,rank3\nOak,Oak,Oak\nElm,Oak,Elm",
        "--repeats first",
        None,
        {"Oak": 1, "Elm>Oak": 1},
    ),
    "repeats in one cell": ("a>b=a>c\nb>a", "--repeats first", None, {"a>b>c": 1, "b>a": 1}),
    "repeats in BLT": (
        TREES.replace("2 1 3 0\n1", "2 1 3 1 0\n1"),
        "--repeats first",
        None,
        TREE_VOTES,
    ),
    "zero for unranked": (
        "count,a,b,c\n2,1,2,0\n0,0,1,0\n1,0,0,1",
        "--blank '0'",
        None,
        {"a>b": 2, "c": 1},
    ),
    "99 for unranked": ("a,b,c\n1,99,2\n99,1,99", "--blank '99'", None, {"a>c": 1, "b": 1}),
    "counts of one or a thousand": ("count,order\n1.000,a>b", "--decimal point", None, {"a>b": 1}),
    "counts or weights": ("weight,order\n1.250,a>b", "--decimal comma", None, {"a>b": 1250}),
}
SCORES = "--ranking-columns scores"
TWO = {"a>b": 1, "b>a": 1}

# The file, the options that draw a message, its advice, and the result with that advice added.
ADVISED_FURTHER = [
    ("model,x,y\na,5,7\nb,6,1", SCORES, "--transpose", TWO),
    ("model,a,b\nx,5,7\ny,6,1", SCORES, "--ignore 'model'", TWO),
    ("seed,a,b\n1,5,7\n2,5,9\n3,8,4", SCORES, "--ignore 'seed'", {"a>b": 1, "b>a": 2}),
    ("t,a,b\n,1,3", SCORES, "--ignore 't'", {"b>a": 1}),
    ("t;a;b\nu;1,200;3", SCORES, "--decimal comma", {"b>a": 1}),
    ("t,a,b\nu,1,3\nv,2,DNF", SCORES, "--blank 'DNF'", {"b>a": 1, "a": 1}),
    ("count,a,b\n5,1,2", "--column a --column b", "--count-column 'count'", {"a>b": 5}),
    ("count,a,b\n5,1,2", "--column a --column b", "--count-column none", {"a>b": 1}),
    ("x,y\na,b\nb,a", "--pairs 1 2 1", "--header", TWO),
    ("x,y\na,b\nb,a", "--pairs 1 2 1", "--no-header", TWO | {"x>y": 1}),
    ("winner,loser,Anzahl\na,b,3", "", "--ignore 'Anzahl'", {"a>b": 1}),
    ("winner,loser,n,count\na,b,3,4", "", "--count-column none", {"a>b": 1}),
    ("p,q,winner\na,b,a\nb,a,b\na,b,void", "", "--blank 'void'", TWO),
    (
        ",a,b,c,d\nu,1,2,1,2\nv,2,1,2,1",
        "",
        "--ranking-columns positions",
        {"a=c>b=d": 1, "b=d>a=c": 1},
    ),
    ("x,a,b\ny,b,a\nx,a,b", "", "--count-column none", {"x>a>b": 2, "y>b>a": 1}),
    ("1,a>b\n2,b>a", "", "--count-column 1", {"a>b": 1, "b>a": 2}),
    ("1,a>b\n2,b>a", "", "--ignore 1", TWO),
    ("a>b,5\nb>a,3", "", "--count-column 2", {"a>b": 5, "b>a": 3}),
    ("a>b,late\nb>a,", "", "--ignore 2", TWO),
    ("district,1st,2nd\n1,a,b\n2,b,a", "", "--ignore 'district'", TWO),
    ("2,1\n1,2", "", "--ranking-columns order", {"2>1": 1, "1>2": 1}),
    ("a,b\n1,-\n2,1", "", "--blank '-'", {"a": 1, "b>a": 1}),
    ("chosen,rejected\na,b\nb,a", "", "--header", TWO),
    ("x,y\na,b\nc,a", "--header", "--ranking-columns order", {"a>b": 1, "c>a": 1}),
    ("3 a>a\nb>a", "", "--count-column none", {"3 a>a": 1, "b>a": 1}),
]


@pytest.fixture
def read(tmp_path):
    """Read as `aggregate` does with these options. A warning is raised."""

    def run(text, options="", action="error"):
        words = ["aggregate", str(saved(tmp_path, text)), "--method", "borda"]
        arguments = parse([*words, *shlex.split(options)])
        with warnings.catch_warnings(action=action):
            return load_ballots(arguments.file, arguments)

    return run


@pytest.mark.parametrize("name", READ_AS_THEY_ARE)
def test_a_layout_that_its_header_names_needs_no_option(read, name):
    text, expected = READ_AS_THEY_ARE[name]
    assert votes(read(text)) == expected


def said(read, text, options=""):
    """Every warning and error about the file."""
    with warnings.catch_warnings(record=True) as caught:
        try:
            read(text, options, action="always")
        except InvalidInputError as error:
            return "\n".join([*(str(warning.message) for warning in caught), str(error)])
    return "\n".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("name", ADVISED)
def test_following_the_advice_gives_the_right_result_and_no_more_doubt(read, name):
    text, advice, options, expected = ADVISED[name]
    assert advice in said(read, text)
    assert votes(read(text, options or advice)) == expected


@pytest.mark.parametrize(("text", "options", "advice", "expected"), ADVISED_FURTHER)
def test_each_branch_of_the_advice_works(read, text, options, advice, expected):
    assert advice in said(read, text, options)
    assert votes(read(text, f"{options} {advice}")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a > b ~ c\nb > a > c",
        "a => b => c\nb => a",
        '"c>{a, b}"\na>b>c',
        "c>{a, b}\na>b>c",
        "a>b>c # remark\nb>a>c",
        "a>b>c\n# remark\nb>a>c",
        "a>b/c\nb>a>c",
        "a>b and c\nb>a>c",
        "Ann a>b>c\nBob b>a>c",
        "- a>b>c\n- b>a>c",
        "a>b>c (3)\nb>a>c (2)",
        "5 a>b>c\n3 a>c>b",
        "1. a>b>c\n2. a>c>b",
        "Ann Lee - a>b>c\nBob - a>c>b",
        "a>b>c = 5\nb>c>a = 3",
        "a>b&c\na>c&b",
    ],
)
def test_another_notation_is_told_how_to_write_an_order(read, text):
    with pytest.raises((UserWarning, InvalidInputError), match=r"a=b|b=c"):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("2nd choice,1st choice\n1st choice,2nd choice", "", "as alternatives"),
        ("t,x,y\nu,1,3\nAverage,1,3", "--ranking-columns scores", "line 3: 'Average'"),
        (",a,b\na,,3\nb,1,", "", "column 1 .* shares no value"),
        ("1st,2nd\na,UNDER VOTE\nb,a", "", "--blank 'UNDER VOTE'"),
        ("winner,loser", "", "--no-header"),
        ("t,x,y\nu,70%,3", "--ranking-columns scores", "line 2: only some scores"),
        ("a,b,winner\nb,a,a", "", "line 2: the winner 'a' names one contestant and the column"),
        ("a,b,winner\nx,x,a\nx,y,b\ny,x,a", "", "line 2: 'x' meets itself"),
        ("a,b,winner\nx,y,x\nx,y,y\n,y,y", "", "line 4: a duel needs two contestants"),
        ("a,b,winner\nx,y,x\nx,y,y,z", "", "line 3: 4 cells in a table of 3"),
        ("model_a,model_b,winner\nx,y,1\nx,z,0.5", "", "line 2: the winner '1' .* 1-0 or 0-1"),
        ("x,y\na,b", "--pairs x y won", "--pairs 'won' names no column"),
        ("x,y\na,b", "--pairs x x y", "two different columns"),
        (TREES, "--blank 0", "it is BLT"),
        (TREES.replace("1 3 2 0", "1 3 4 0"), "", "line 4: '4' is not a candidate from 1 to 3"),
        (TREES.replace("3 1", "5 1", 1), "", "5 candidates, but only 4 names"),
        (TREES.replace("Ash", "Oak"), "", "two candidates are called 'Oak'"),
    ],
)
def test_a_doubt_names_its_cause(read, text, options, message):
    with pytest.raises((UserWarning, InvalidInputError), match=message):
        read(text, options)


def test_some_of_the_ranked_alternatives_may_be_chosen(read):
    assert votes(read(QUALTRICS, "--column Pier --column Q1_1")) == {"Barn>Pier": 2, "Pier>Barn": 1}


@pytest.mark.parametrize(
    ("name", "options", "scores"),
    [
        ("form-grid.csv", "", "Barn 3, Loft 5, Pier 1"),
        ("form-one-cell.csv", "", "Barn 3, Loft 5, Pier 1"),
        ("three-header-rows.csv", "", "Barn 3, Loft 5, Pier 1"),
        ("duels.csv", "", "ant 5/4, bee 5, cat 35/4"),
        ("winner-loser.csv", "", "ant 0, bee 3, cat 6"),
        ("scores.csv", "--ranking-columns scores", "ant 4, bee 9/2, cat 1/2"),
        ("transposed.csv", "--transpose", "tea 5, milk 3, juice 1"),
        (
            "bookkeeping-columns.csv",
            "--column Oak --column 4 --column Ash",
            "Oak 11/2, Elm 5, Ash 3/2",
        ),
        ("precinct-column.csv", "--ignore 1", "juice 2, milk 3, tea 7"),
        ("count-column.csv", "--count-column 'Anzahl'", "Tee 8, Milch 9, Saft 1"),
        ("count-after-order.csv", "--delimiter : --count-column 2", "juice 2, milk 11, tea 14"),
        ("vote-record-marks.csv", "--blank undervote --blank overvote", "Ash 5, Elm 4, Oak 6"),
        ("vote-record-repeats.csv", "--repeats first --blank undervote", "Ash 2, Elm 4, Oak 3"),
        ("zero-for-unranked.csv", "--blank 0", "Oak 9, Elm 6, Ash 9/2, Fir 9/2"),
        ("trees.blt", "--unranked last", "Oak 8, Elm 9, Ash 4"),
    ],
)
def test_the_borda_counts_of_files_that_were_misread(cli, shared, name, options, scores):
    words = "aggregate", shared / "cases" / name, "--method", "borda", "--json"
    if options and name != "trees.blt":
        assert options.split()[0] in cli(*words).err
    finished = cli(*words, *shlex.split(options))
    result = finished.json
    found = ", ".join(map(" ".join, zip(result["labels"], result["scores"], strict=True)))
    assert (found, finished.err) == (scores, "")


def test_the_output_says_how_standard_input_was_read(cli, monkeypatch):
    def run(*options):
        text = "id,n,a,b,Why\n1,3,2,1,cheap"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
        return cli("aggregate", "-", "--method", "copeland", "--count-column", "n", *options)

    assert run("--json").json["read_as"] == {
        "format": "CSV",
        "layout": "positions",
        "columns": ["a", "b"],
        "target": [],
        "count": "n",
        "skipped": ["id", "Why"],
        "warnings": ["left out, as no part of the orders: 'Why'"],
        "unranked": None,
    }
    assert run().out.splitlines()[0] == (
        "Read as: CSV, positions, 1 being best; from 'a', 'b'; voters counted by 'n'; "
        "skipped 'id', 'Why'."
    )
    assert "warning: standard input: left out" in run().err
