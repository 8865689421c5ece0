"""Each limit refuses at once, and inputs that invite quadratic work do not get it."""

import gc

import pytest

from exactrank.formats import read_ballots, read_dataset
from exactrank.formats.reading import Source
from tests.formats.files import saved

# Each text is a Python expression, so that only the capped child builds it.
READ = """
import sys, warnings
from exactrank.errors import ExactrankError
from exactrank.formats import read_ballots
from exactrank.formats import read_dataset
warnings.simplefilter("ignore")
def each(template, n, between=""):
    return between.join(template.format(i) for i in range(1, n + 1))
for read, text in {cases!r}:
    with open("file", "w", encoding="utf-8") as file:
        file.write(eval(text))
    try:
        eval(read)("file")
        print("read")
    except ExactrankError as error:
        print(type(error).__name__, str(error).splitlines()[0])
"""
PAST_A_LIMIT = {
    "lines: 20,000,001 is past": ("read_dataset", r"'\n' * 20_000_001"),
    "line 2: characters in a line": ("read_dataset", r"'x,c\n' + ',' * 10_000_001"),
    "line 2: a cell is past the limit of 131,072": ("read_dataset", r"'x,c\n1,' + 'a' * 200_000"),
    "characters in the name": ("read_dataset", r"'x,c\n1,a' + '\u0301\u0323' * 50_000"),
    "columns: 100,001 is past": ("read_dataset", r"each('x{}', 100_001, ',')"),
    "rows x columns (100,000 x 2,000)": (
        "read_dataset",
        r"each('@attribute x{} real\n', 2000) + '@data\n' + '{}\n' * 100_000",
    ),
    "ranked target (200 x 2,000²)": (
        "read_dataset",
        r"'x,' + each('L{}', 2000, ',') + ('\n1' + ',' * 2000) * 200",
    ),
    "ranked target (2,000 x 2,001²)": ("read_dataset", r"'x,order\n' + each('1,a>b{}\n', 2000)"),
    "line 1: alternatives: 999,999,999,999": (
        "read_ballots",
        r"'# NUMBER ALTERNATIVES: 999999999999\n1: 1'",
    ),
    "alternatives: 100,001 is past": ("read_ballots", r"each('a>b{0}>c{0}>d{0}>e{0}\n', 25_000)"),
    "line 1: alternatives: 999,999,999 is": ("read_ballots", r"'999999999 1\n0\n\x22a\x22'"),
    "alternatives: 100,002 is past": (
        "read_ballots",
        r"'winner,loser\n' + each('a{0},b{0}\n', 50_001)",
    ),
    "line 2: digits in a count": ("read_ballots", r"'count,order\n' + '9' * 100_000 + ',a>b'"),
    "rows x columns (20,001 x 20,000)": (
        "read_ballots",
        r"'a,b\n' * 20_000 + each('a{}', 20_000, ',')",
    ),
}
AWKWARD = [
    ("read_ballots", r"'winner,' + each('a{}', 5_000, ',') + '\n1,' + each('{}', 5_000, ',')"),
    ("read_ballots", r"each('a{}x', 5_000, ',') + ('\n1,' + each('{}', 4_999, ',')) * 2"),
    ("read_ballots", r"each('q{0} [a],q{0} [b]', 2_500, ',') + '\n' + '1,2,' * 2_500"),
    ("read_ballots", r"each('Rank 1,Rank 2', 1_000, ',') + '\n' + 'a,b,' * 1_000"),
    ("read_ballots", r"'1 1\n1' + ' ' * 500_000 + '= 0\n0\n' + '\x22' * 100_001"),
    ("read_dataset", r"'x,c\n' + '1' * 100_000 + 'x,a\n1,b'"),
    ("read_dataset", r"'x,c\n1,a' + ' ' * 100_000 + 'b'"),
    ("read_dataset", r"'x,c\n' + '\x22' * 500_001"),
    ("read_dataset", r"each('x{}', 10_000, ',') + '\n' + each('{}', 10_000, ',')"),
    ("read_dataset", r"'@relation r\n@attribute c {' + 'a ' * 300_000 + '}\n@data\n1'"),
    ("read_dataset", r"'@relation r\n@attribute c real\n@data\n' + '\x27\\' * 300_000"),
    ("read_dataset", r"'@relation r\n@attribute c real\n@data\n' + '{' * 300_000"),
    ("read_dataset", r"'@relation r\n' + '@attribute r relational\n' * 20_000"),
    ("read_ballots", r"'# NUMBER ALTERNATIVES: 2\n1: 1' + ' ' * 500_000 + '2'"),
    ("read_ballots", r"'# NUMBER ALTERNATIVES: 2\n1: ' + '{' * 500_000"),
    (
        "read_dataset",
        r"each('@attribute x{} {{' + 'a' * 1000 + '}}\n', 100) + '@data\n' + '{}\n' * 20_000",
    ),
    ("read_ballots", r"'a>' + '\x22' * 100_001"),
    ("read_ballots", r"(each('a{}', 20_000, ',') + '\n') * 2"),
    ("read_ballots", r"each('a{}x', 5_000, ',') + '\n' + each('{}', 5_000, ',')"),
]


def test_limits_refuse_at_once(capped):
    finished = capped(READ.format(cases=list(PAST_A_LIMIT.values())))
    assert (finished.status, finished.err) == (0, "")
    for expected, line in zip(PAST_A_LIMIT, finished.out.splitlines(), strict=True):
        assert line.startswith("LimitError file")
        assert expected in line


def test_awkward_files_take_little_time(capped):
    finished = capped(READ.format(cases=AWKWARD), cpu_seconds=60)  # for all of them together
    assert (finished.status, finished.err) == (0, "")
    assert len(finished.out.splitlines()) == len(AWKWARD)


def test_a_huge_file_is_refused_unread(capped, tmp_path):
    path = saved(tmp_path, "")
    with path.open("wb") as file:
        file.truncate(2 * 10**9)  # a hole, which takes no room on disk
    finished = capped(["aggregate", path, "--method", "copeland"])
    assert finished.status == 2
    assert "bytes in a file: 2,000,000,000 is past the limit of 500,000,000" in finished.err


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_ballots, "1st,2nd\na,b\nb,a"),
        (read_dataset, "x,class\n1,a\n2,b"),
        (read_dataset, "@attribute x real\n@attribute c {a,b}\n@data\n1,a"),
    ],
)
def test_the_text_is_freed_as_soon_as_it_is_read(read, text, tmp_path):
    gc.collect()
    gc.disable()
    try:
        read(path := saved(tmp_path, text))
        assert not [x for x in gc.get_objects() if type(x) is Source and x.path == str(path)]
    finally:
        gc.enable()
