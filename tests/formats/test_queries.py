import pytest

from exactrank.errors import InvalidInputError
from exactrank.formats import read_queries
from tests.formats.files import feature_rows, offered, refusal, saved

pytestmark = pytest.mark.filterwarnings("error")

TRAINING = """\
@relation r
@attribute x real
@attribute colour {red, green, blue}
@attribute doors {4, 2}
@attribute class {a, b}
@data
1,red,2,a
"""


@pytest.fixture
def queries(dataset, tmp_path):
    def read(text, training=TRAINING, **options):
        trained = dataset(training, **options)
        options.pop("target", None)
        features = read_queries(saved(tmp_path, text, "q.csv"), trained, **options)
        assert features.attributes == trained.features.attributes
        return feature_rows(features)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "x,colour,doors\n1.5,blue,2\n?,green,4",
        "x,colour,doors,class\n1.5,blue,2,?\n,green,4,unheard of",
        "id;Doors;COLOUR ;x\nq1;2;blue;1,5\nq2;4;green;NA",
        "New rows,for,a,test\n\nx,colour,doors\n1.5,blue,2\n?,green,4",
        "x,colour,doors\n1.5,blue,2.0\n?,green,4.0",
        "@relation q\n@attribute doors real\n@attribute colour {blue,green,pink}\n"
        "@attribute x real\n@attribute note string\n@data\n{0 2, 2 1.5}\n4,green,?,hello",
    ],
)
def test_columns_and_values_are_matched_by_name(queries, text):
    assert queries(text) == [[1.5, "blue", "2"], [None, "green", "4"]]


def test_an_unknown_value_is_missing_with_a_warning(queries):
    with pytest.warns(UserWarning, match=r"q.csv, line 3: .*'colour'.*'pink'"):
        assert queries("x,colour,doors\n1,red,2\n2,pink,2") == [[1, "red", "2"], [2, None, "2"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,color,doors\n1,red,2", "lacks the training data's 'colour'"),
        ("1,red,2\n2,red,2", "line 1: .*columns, 'x', 'colour', 'doors'"),
        ("x,x,colour,doors\n1,2,red,2", "both called 'x'"),
        ("x,colour,doors\nbig,red,2", "line 2, column 'x': 'big' is not a number"),
        ("x,colour,doors\n", "no rows"),
    ],
)
def test_a_query_that_does_not_fit(queries, text, cause):
    with pytest.raises(InvalidInputError, match=f"q.csv.*{cause}"):
        queries(text)


def test_names_that_differ_by_case_alone_are_not_confused(queries):
    assert queries("X,x\n1,2", "x,X,c\n0,0,a") == [[2, 1]]
    with pytest.raises(InvalidInputError, match="lacks"):
        queries("x,y\n1,2", "x,X,c\n0,0,a")


def test_a_column_that_was_empty_in_training_takes_anything(queries):
    assert queries("x,note\n1,hello", "x,note,c\n0,,a") == [[1, None]]


def test_a_single_column_may_have_decimal_commas(queries):
    assert queries("x\n1,5\n2", "x;c\n0,5;a") == [[1.5], [2]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,z\n1,1\n,\n30,1\n", [[1, 1], [None, None], [30, 1]]),
        ('x;z\n;\n"";\n\n30;1\n\n', [[None, None], [None, None], [30, 1]]),
        ('x,z\n30,1\n"",""\n?,\n', [[30, 1], [None, None], [None, None]]),
        ("x\tz\n1\t1\n\t\n30\t1", [[1, 1], [None, None], [30, 1]]),
    ],
)
def test_a_row_of_empty_cells_keeps_its_place(queries, text, expected):
    assert queries(text, "x,z,c\n0,0,a") == expected


def test_padding_at_the_end_is_skipped_with_a_warning(queries):
    with pytest.warns(UserWarning, match="line 3"):
        assert queries("x,z\n1,1\n,\n,\n", "x,z,c\n0,0,a") == [[1, 1]]


def test_every_row_of_a_frame_is_a_query(dataset):
    frame = pytest.importorskip("pandas").DataFrame({"z": [None, 2, None], "x": [None, 1.5, None]})
    read = read_queries(frame, dataset("x,z,c\n0,0,a"))
    assert feature_rows(read) == [[None, None], [1.5, 2], [None, None]]


def test_in_a_single_column_a_blank_line_is_a_row(queries):
    assert queries("x\n1\n\n30\n\n", "x,c\n0,a") == [[1], [None], [30]]
    assert queries("x\r\r\n1\r\r\n30\r\r\n", "x,c\n0,a") == [[1], [30]]


@pytest.mark.parametrize("red", ["Red", "RED", "ｒｅｄ", "red."])
def test_a_value_is_found_whatever_its_case(queries, red):
    text = f"x,colour,doors\n1,{red},2"
    assert queries(text) == [[1, "red", "2"]]
    with pytest.warns(UserWarning, match=red):
        assert queries(text, names="exact") == [[1, None, "2"]]


def test_a_value_that_may_be_two_of_the_training_data_is_refused(queries):
    training = "@attribute gene {Aa, aa}\n@attribute c {p}\n@data\naa,p"
    assert queries("gene\naa\nAa", training) == [["aa"], ["Aa"]]
    assert "line 2, column 'gene'" in refusal(queries, "gene\nAA", training).cause


def test_amounts_need_the_unit_of_the_training_data(queries):
    assert queries("w\n3 kg", "w,c\n1 kg,a") == queries("w\n3", "w,c\n1 kg,a") == [[3]]
    for query, trained in (("3000 g", "1 kg"), ("0.5", "40%"), ("50%", "0.4"), ("9 g", "1")):
        assert "column 'w'" in refusal(queries, f"w\n{query}", f"w,c\n{trained},a").cause


def test_a_query_in_another_encoding_is_not_garbled(queries):
    training = "x,c\ncafé,a".encode("cp1252")
    assert "line 2" in refusal(queries, "x\ncafé", training, encoding="cp1252").cause


def test_the_decimal_mark_of_a_query_is_asked_for(queries):
    expected = ["--decimal point", "--decimal comma"]
    assert offered(queries, "x;z\n1,500;2", "x,z,c\n0,0,a") == expected


def test_without_headers_the_target_is_optional(queries):
    options = {"training": "a,1,2\nb,3,4", "header": False, "target": "1"}
    assert queries("5,6", **options) == queries("?,5,6", **options) == [[5, 6]]
