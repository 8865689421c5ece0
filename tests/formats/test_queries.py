import pytest

from exactrank.errors import InvalidInputError
from exactrank.formats import read_queries
from tests.formats.files import feature_rows, saved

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
    with pytest.warns(UserWarning, match="q.csv, line 3: .* no value 'pink' in column 'colour'"):
        assert queries("x,colour,doors\n1,red,2\n2,pink,2") == [[1, "red", "2"], [2, None, "2"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,color,doors\n1,red,2", "lacks the training data's column 'colour'"),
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


def test_a_skipped_row_of_empty_cells_gets_a_warning(queries):
    with pytest.warns(UserWarning, match="line 3: an empty row is skipped"):
        assert len(queries("x,colour,doors\n1,red,2\n,,\n2,red,2")) == 2
    assert len(queries("x,colour,doors\n1,red,2\n\n?,,\n2,red,2\n,,")) == 3


def test_without_headers_the_target_is_optional(queries):
    options = {"training": "a,1,2\nb,3,4", "header": False, "target": "1"}
    assert queries("5,6", **options) == queries("?,5,6", **options) == [[5, 6]]
