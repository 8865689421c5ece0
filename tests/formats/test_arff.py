import pytest

from exactrank.errors import InvalidInputError
from exactrank.formats import Attribute
from tests.formats.files import names, rows

pytestmark = pytest.mark.filterwarnings("error")

HEADER = """\
@relation r
@attribute x numeric
@attribute colour {red, 'dark green'}
@attribute class {yes, no}
@data
"""
ROWS = [[2.5, "dark green", "yes"], [0, "red", "no"]]


@pytest.mark.parametrize(
    "data",
    [
        "2.5,'dark green',yes\n0,red,no",
        '2.5,"dark green",yes\n0,"red","no"\n',
        "2.5,dark green,yes\n0,red,no\n",
        "\n 2.5 , 'dark green' , yes \n\n0, red, no\n\n",
        "2.5\t'dark green'\tyes\n0\t\tred\tno\n",
        "2.5 'dark green' yes\n0  red no\n",
        "2.5,\t'dark green',\tyes\n0,red\t,no\n",
        "% one\n2.5,'dark green',yes % it's, {2}\n0,red,no%\n",
        "2.5,'dark green',yes,\n0,red,no,\n",
        "25e-1,'dark green',yes\n'+0.',red,no\n",
        "{0 2.5, 1 'dark green'}\n{2 no}\n",
        "{ 1 'dark green',0 2.5 } % sparse\n0,red,no\n",
    ],
)
def test_spellings_of_the_same_rows(dataset, data):
    read = dataset(HEADER + data, "d.arff")
    assert rows(read) == ROWS
    assert read.weights.tolist() == [1, 1]


@pytest.mark.parametrize(
    "header",
    [
        HEADER.replace("@attribute", "@ATTRIBUTE").replace("@data", "@Data % go"),
        HEADER.replace("numeric", "INTEGER"),
        HEADER.replace("numeric", "real [0, 5] % a range"),
        HEADER.replace(" ", "\t").replace("dark\t", "dark "),
        HEADER.replace("colour ", "'colour'").replace("class ", "class"),
        HEADER.replace("red, ", "red, % first\n  "),
        "% about\n\n" + HEADER,
    ],
)
def test_spellings_of_the_same_header(dataset, header):
    read = dataset(header + "2.5,'dark green',yes\n0,red,no", "found-by-content.txt")
    assert read.features.attributes == (Attribute("x"), Attribute("colour", ("red", "dark green")))
    assert read.labels == ("yes", "no")
    assert rows(read) == ROWS


@pytest.mark.parametrize(
    ("values", "data", "labels", "expected"),
    [
        ("y z", "1,a,y\n2,b,z", ("y", "z"), [[1, "a", "y"], [2, "b", "z"]]),
        ("x, y z", "1,a,y\n{0 2}", ("x", "y", "z"), [[1, "a", "y"], [2, "a", "x"]]),
        (
            "'y y' 'z z'",
            "1 'a','y y'\n2,b 'z z',",
            ("y y", "z z"),
            [[1, "a", "y y"], [2, "b", "z z"]],
        ),
        ("y,z", "1 a,y\n2,b z,", ("y", "z"), [[1, "a", "y"], [2, "b", "z"]]),
        ("y,z", "NaN,a,y\n{0 NaN}", ("y", "z"), [[None, "a", "y"], [None, "a", "y"]]),
        ("no, y z", "1,a,y z\n2,b,no", ("no", "y z"), [[1, "a", "y z"], [2, "b", "no"]]),
    ],
)
def test_spaces_and_nan_are_read_as_weka_does_unless_rows_use_a_value_with_spaces(
    dataset, values, data, labels, expected
):
    text = f"@attribute x real\n@attribute k {{a b}}\n@attribute c {{{values}}}\n@data\n{data}"
    read = dataset(text, "d.arff")
    assert (read.labels, rows(read)) == (labels, expected)


def test_only_a_bare_question_mark_is_missing(dataset):
    text = "@attribute a {'?',NA}\n@attribute c {None,'?'}\n@data\n?,None\n'?','?'\nNA,None"
    assert rows(dataset(text, "d.arff")) == [[None, "None"], ["?", "?"], ["NA", "None"]]


def test_escapes_and_signs_in_quotes(dataset):
    values = r"""'it\'s',"a\\b",'5%, {x}','\t\u00e9',O'Neill"""
    data = "\n".join(f"1,{v}" for v in ['"it\'s"', r"'a\\b'", "'5%, {x}'", r"'\té'", "O'Neill"])
    read = dataset(f"@attribute 'a b' real\n@attribute c {{{values}}}\n@data\n{data}", "d.arff")
    assert read.labels == ("it's", "a\\b", "5%, {x}", "\té", "O'Neill")
    assert read.target.codes.tolist() == [0, 1, 2, 3, 4]
    assert names(read) == ["a b"]


def test_a_percent_sign_in_a_name_starts_no_comment(dataset):
    assert names(dataset("@attribute fat% real % a\n@attribute c {a}\n@data\n1,a")) == ["fat%"]


def test_weights(dataset):
    data = "1,red,no,{3}\n2,red,no {0.5}\n{0 3}, {2}\n{}\n{} {0}"
    read = dataset(HEADER + data, "d.arff")
    assert read.weights.tolist() == [3, 0.5, 2, 1, 0]
    assert [row[0] for row in rows(read)] == [1, 2, 3, 0, 0]
    assert rows(read)[3] == [0, "red", "yes"]


def test_declared_classes_stay_apart_and_need_no_rows(dataset):
    text = "@attribute x real\n@attribute c {hid,hId,had}\n@data\n1,hId\n2,hid"
    read = dataset(text, "d.arff")
    assert (read.labels, read.target.codes.tolist()) == (("hid", "hId", "had"), [1, 0])
    assert dataset(text, "d.arff", names="fold").labels == ("hId", "had")


def test_a_row_without_a_class_is_left_out_with_its_weight(dataset):
    with pytest.warns(UserWarning, match="line 6: this row has no class"):
        read = dataset(HEADER + "1,red,?,{5}\n2,red,no,{7}", "d.arff")
    assert (rows(read), read.weights.tolist()) == ([[2, "red", "no"]], [7])


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("string", "'some text'"),
        ("date 'yyyy-MM-dd HH:mm'", "'2020-01-02 03:04'"),
        ("relational\n@attribute x real\n@end odd", r"'1\n2'"),
        ("relational\n@attribute in relational\n@attribute x real\n@end in\n@END 'odd'", "'1'"),
    ],
)
def test_other_types_are_refused_by_name_until_an_option_settles_them(dataset, kind, value):
    text = f"@attribute odd {kind}\n@attribute x real\n@attribute c {{a}}\n@data\n{value},1,a"
    with pytest.raises(InvalidInputError, match=f"'odd' is of type {kind.split()[0]}.*--ignore"):
        dataset(text, "d.arff")
    assert rows(dataset(text, "d.arff", ignore=["odd"])) == [[1, "a"]]
    assert rows(dataset(text, "d.arff", nominal=["odd"]))[0][0] == value[1:-1].replace(r"\n", "\n")


def test_a_numeric_target_needs_an_option(dataset):
    text = "@attribute c {a,b}\n@attribute x real\n@data\na,1\nb,2"
    with pytest.raises(InvalidInputError, match=r"'x' is numeric.*--target.*--nominal"):
        dataset(text, "d.arff")
    assert rows(dataset(text, "d.arff", target="c")) == [[1, "a"], [2, "b"]]
    assert rows(dataset(text, "d.arff", nominal="x")) == [["a", "1"], ["b", "2"]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,red,yes,no", "4 values, but 3"),
        ("1,red", "2 values, but 3"),
        ("1,5,red,yes", "4 values, but 3"),
        ("1,blue,yes", "'blue' is not among the declared"),
        ("1,red,Yes", "'Yes' is not among the declared"),
        ("one,red,yes", "'one' is not a number"),
        ("1_0,red,yes", "'1_0' is not a number"),
        ("NA,red,yes", "'NA' is not a number"),
        ("'?',red,yes", "'\\?' is not a number"),
        ("'1,234',red,yes", "'1,234' is not a number"),
        ("1e999999999,red,yes", "past the limit"),
        ("1,,yes", "empty|not among"),
        ("1,'red,yes", "quote is not closed"),
        ("1,'red'x,yes", "comma is missing"),
        ("1,red,yes,{-1}", "weight '-1'"),
        ("1,red,yes,{1e999}", "weight '1e999'"),
        ("{3 yes}", "'3', .* from 0 to 2"),
        ("{0 1, 0 2}", "'0', .* distinct"),
        ("{0 1, 2}", "'2', .* a value for each index"),
        ("{0 1", "brace .* not closed"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line(dataset, row, cause):
    with pytest.raises(InvalidInputError, match=f"d.arff, line 7.*({cause})"):
        dataset(f"{HEADER}1,red,no\n{row}\n", "d.arff")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "no rows"),
        (HEADER.replace("@data\n", ""), "no rows"),
        (HEADER.replace("@data\n", "1,red,no"), "line 5: .*@data on a line of its own"),
        (HEADER.replace("@data", "@data 1,red,no"), "line 5: .*@data on a line of its own"),
        (HEADER.replace("colour", "x") + "1,red,no", "columns 1 and 2 are both called 'x'"),
        (HEADER.replace("yes, no", "no, no"), "line 4: .* declares 'no' twice"),
        (HEADER.replace("x numeric", "my x numeric"), "line 2: .* a name with spaces"),
        (HEADER.replace("no}", "no"), "line 4: .* do not end with"),
        (HEADER.replace("numeric", "relational"), "line 2: .*'x' has no @end"),
        ("x,class\n1,a\n", "line 1: expected @attribute"),
    ],
)
def test_a_bad_header_is_an_error(dataset, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        dataset(text, "d.arff")
