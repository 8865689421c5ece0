"""PrefLib and BLT."""

import pytest

from tests.formats.files import offered, refusal, votes

pytestmark = pytest.mark.filterwarnings("error")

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


@pytest.mark.parametrize(
    "text",
    [
        CURRENT,
        LEGACY,
        CURRENT.rstrip(),
        LEGACY.replace("\n", ",,\n").rstrip(),
        CURRENT.replace("3,{1,2}", " 3 , { 2, 1 } "),
        CURRENT.replace("2: 1,2,3", "1: 1,2,3\n\n1: 1,{2},3"),
        CURRENT.replace("ORDERS: 3", "ORDERS: 4") + "0: 3,2,1",
        LEGACY.replace("\n", ",,\r\n"),
        CURRENT.encode("utf-16"),
    ],
)
def test_the_forms_of_preflib(ballots, text):
    profile = ballots(text)
    assert profile.labels == ("a", "b", "c")
    assert votes(profile) == {"a>b>c": 2, "c>a=b": 1, "b>a": 1}


def test_preflib_keeps_names_as_they_are_declared(ballots):
    named = CURRENT.replace(": a", ": São Tomé: {north}, #1").replace(": c", ": B")
    assert ballots(named).labels == ("São Tomé: {north}, #1", "b", "B")
    with pytest.warns(UserWarning, match="'b'"):
        assert ballots(CURRENT.replace(": c", ": b")).labels == ("a", "b (2)", "b (3)")


def test_preflib_with_little_or_no_header(ballots):
    assert votes(ballots("# NUMBER ALTERNATIVES: 2\n3: 2,1\n2:")) == {"2>1": 3, "": 2}
    with pytest.warns(UserWarning, match="no alternatives"):
        assert votes(ballots("3: 2,10\n1: 10", "b.SOI")) == {"2>10": 3, "10": 1}
    assert votes(ballots(CURRENT.replace("toi", "soi")))["c>a=b"] == 1


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (CURRENT.removesuffix("1: 2,1\n"), "4 voters"),
        (LEGACY.removesuffix("1,2,1\n"), "4 voters"),
        (CURRENT + "1: 3,2,1", "4 voters"),
        (CURRENT.replace("ORDERS: 3", "ORDERS: 2"), "2 unique orders"),
        (CURRENT.replace("TIVES: 3", "TIVES: 2"), "2 alternatives"),
        (CURRENT.replace("toi", "toc"), "toc"),
        (CURRENT + "1: 1,2,1", "line 11"),
        (CURRENT + "1: 1,{2,1}", "line 11"),
        (CURRENT + "1: 1,4", "line 11: '4'"),
        (CURRENT + "1: 0,1", "line 11: '0'"),
        (CURRENT + "1: 1,{2,3", "line 11"),
        (CURRENT + "1: {1,{2}}", "line 11"),
        (CURRENT + "-1: 1,2", "line 11: '-1'"),
        (CURRENT + "1,2,3", "line 11"),
        (CURRENT.replace("toi", "cat"), "line 1: "),
        (CURRENT.replace("NAME 3", "NAME 2"), "line 7"),
        (CURRENT.partition("2: 1")[0], "4 voters"),
        ("# NUMBER ALTERNATIVES: 2", "no ballots"),
        (CURRENT + "1: 1,,2", "line 11"),
        (CURRENT + "1: {1,2}3", "line 11"),
        (LEGACY + "1,2,2", "line 9"),
        (CURRENT.removesuffix("1\n"), "line 10"),
        (CURRENT.removesuffix(" 2,1\n"), "line 10"),
        (CURRENT.replace("1,2,3", "2").removesuffix(",1\n"), "line 10"),
    ],
)
def test_damaged_preflib_is_refused(ballots, text, named):
    assert named in refusal(ballots, text).cause


@pytest.mark.parametrize(
    ("text", "named"), [(LEGACY.replace("3,c \n", ""), "line 1: '3'"), (",,\n", "no ballots")]
)
def test_a_file_that_is_preflib_only_by_its_name_is_refused(ballots, text, named):
    assert named in refusal(ballots, text, "b.toi").cause


TREES = '"Oak"\n"Elm"\n"Ash"\n"Ward 1"\n'
BALLOTS = "3 1\n3 1 3 0\n4 2 3 1 0\n2 3 0\n0\n"
COMMENTS = "".join(f"# ALTERNATIVE NAME {i}: {x}\n" for i, x in enumerate(["Oak", "Elm", "Ash"], 1))
BLT = {
    "plain": BALLOTS + TREES,
    "parties": BALLOTS + '"Oak" "Hill Party"\n"Elm" "Dale Party"\n"Ash" "Independent"\n"Ward 1"',
    "parties for most": BALLOTS + '"Oak","Hill Party"\n"Elm"\n"Ash","Dale Party"\nWard 1',
    "parties and no title": BALLOTS + '"Oak" "Hill"\n"Elm" "Dale"\n"Ash" "Hill"',
    "free form": '3 1\n3 1 3 0 4 2 3 1 0\n2 3 0 0\n"Oak" "Elm" "Ash" "Ward 1"',
    "one line": '3 1 3 1 3 0 4 2 3 1 0 2 3 0 0 "Oak" "Elm" "Ash" "Ward 1"',
    "a wrapped ballot": BALLOTS.replace("2 3 1 0", "2\n3 1\n0") + TREES,
    "no closing 0": BALLOTS.replace(" 0\n", "\n") + TREES,
    "0 skips a place": BALLOTS.replace("2 3 0", "2 0 3 0 0").replace("3 1 3", "3 1 0 3") + TREES,
    "a dash skips a place": BALLOTS.replace("3 1 3", "3 1 - 3") + TREES,
    "names in comments": BALLOTS + COMMENTS + "Ward 1",
    "names in comments above": COMMENTS + BALLOTS,
    "comments": "/* Ward 1,\n0\n*/ " + BALLOTS.replace("3 0\n4", "3 0 # /* late\n4") + TREES,
    "Droop's options": BALLOTS.replace("\n", "\n[tie 3 1 2]\n", 1) + TREES + '"source"\n"note"',
    "Droop's short names": "3 1\n[nick o e a]\n[undeclared a]\n3 o a 0\n4 e a o 0\n2 3 0\n0\n"
    + TREES,
    "weights": "3 1\n3.000 1 3 0\n4.000 2 3 1 0\n2.000 3 0\n0\n" + TREES,
}


@pytest.mark.parametrize("form", BLT)
def test_the_forms_of_blt(ballots, form):
    profile = ballots(BLT[form], "b.blt")
    assert (profile.labels, profile.read_as.unranked) == (("Oak", "Elm", "Ash"), "last")
    assert votes(profile) == {"Oak>Ash": 3, "Elm>Ash>Oak": 4, "Ash": 2}


@pytest.mark.parametrize("form", ["plain", "free form", "names in comments", "comments"])
def test_blt_is_known_by_its_content(ballots, form):
    assert ballots(BLT[form], "piped").read_as.format == "BLT"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 1 2 0\n1 0 3 0 0\n1 3 0 2 0", {"Oak>Elm": 2, "Ash": 1, "Ash>Elm": 1}),
        ("(r1) 1 2 0\n(r2) 2 3 0\n(r3) 3 2 0", {"Oak>Elm": 1, "Elm>Ash": 1, "Ash>Elm": 1}),
        ("(a) 1 1 2 0\n(b) 1 3 0", {"Oak>Elm": 1, "Ash": 1}),
        ("(a) 7 1 2 0\n(b) 1 3 0", {"Oak>Elm": 7, "Ash": 1}),
        ("-2\n(x) 4 3 2 1 0\n2 2 0\n1 1 = 3 0", {"Ash>Oak": 4, "": 2, "Ash=Oak": 1}),
        ("[withdrawn 1 2]\n4 3 2 1 0", {"Ash": 4}),
    ],
)
def test_ids_skips_and_withdrawals(ballots, text, expected):
    assert votes(ballots(f"3 1\n{text}\n0\n/* names */\n{TREES}")) == expected


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ('"Elm “the elder” Tree"\n"a /* b */"\n"Ward"', ("Elm “the elder” Tree", "a /* b */")),
        ('"Al "Bo" Cy"\n“Di” # retired\nWard', ('Al "Bo" Cy', "Di")),
        ('"Jo" "Hill"\n"Jo" "Dale"\n"Ward"', ("Jo (Hill)", "Jo (Dale)")),
        ('"Plan A"\n"Plan B"', ("Plan A", "Plan B")),
    ],
)
def test_the_names_of_candidates(ballots, names, labels):
    assert ballots(f"2 1\n1 1 2 0\n0\n{names}", "b.blt").labels == labels


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (BALLOTS + TREES.replace('"Elm"\n', ""), "'Ward 1'"),
        (BALLOTS + '"Oak" "Hill"\n"Elm" "Dale"\n"Ward 1"', "'Ward 1'"),
        (BALLOTS + '"Oak" "Hill"\n"Elm"\n"Ash"\n"Ward 1"', "line 6"),
        (BALLOTS + '"Oak"', "3 candidates"),
        (BALLOTS + TREES.replace("Ash", "Oak"), "2 names: 'Elm', 'Oak'"),
        (BALLOTS.replace("2 3 0", "2 4 0") + TREES, "line 4: '4'"),
        (BALLOTS.replace("2 3 0", "2 3") + TREES, "line 4"),
        (BALLOTS.replace("2 3 0", "2 3 0 3 0") + TREES, "0"),
        (BALLOTS.replace("2 3 0", "2.5 3 0") + TREES, "line 4: '2.5'"),
        (BALLOTS + "1 2 0\n0\n" + TREES, "line 6"),
        (2 * (BALLOTS + TREES), "line 10"),
        (BALLOTS.removesuffix("0\n"), "cut short"),
    ],
)
def test_damaged_blt_is_refused(ballots, text, named):
    assert named in refusal(ballots, text, "b.blt").cause


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (
            "1 3 0 2 1 0",
            {"--blank 0": {"Ash>Elm>Oak": 1}, "--delimiter 0": {"Ash": 1, "Oak": 2}},
        ),
        (
            "(a) 1 2 3 0\n(b) 1 3 0",
            {
                "--count-column 1": {"Elm>Ash": 1, "Ash": 1},
                "--count-column none": {"Oak>Elm>Ash": 1, "Oak>Ash": 1},
            },
        ),
        ("1.500 1 0\n2 3 0", {"--decimal comma": {"Oak": 1500, "Ash": 2}}),
        (
            "2.000 1 0\n950 3 0",
            {
                "--decimal point": {"Oak": 2, "Ash": 950},
                "--decimal comma": {"Oak": 2000, "Ash": 950},
            },
        ),
        ("2 1 3 1 0", {"--repeats first": {"Oak>Ash": 2}}),
    ],
)
def test_doubtful_blt_is_asked_about(ballots, text, readings):
    text = f"3 1\n{text}\n0\n{TREES}"
    assert offered(ballots, text) == list(readings)
    for options, expected in readings.items():
        option, value = options[2:].replace("-", "_").split()
        assert votes(ballots(text, **{option: value})) == expected


def test_a_count_in_preflib_that_may_be_a_weight_is_asked_about(ballots):
    text = "# NUMBER ALTERNATIVES: 2\n1.500: 1,2\n2: 2,1"
    assert offered(ballots, text) == ["--decimal comma"]
    assert votes(ballots(text, decimal="comma")) == {"1>2": 1500, "2>1": 2}
    assert votes(ballots(text.replace(".", ","))) == {"1>2": 1500, "2>1": 2}
    assert votes(ballots(f"# NUMBER VOTERS: 1502\n{text}")) == {"1>2": 1500, "2>1": 2}
