import codecs
import gzip

import numpy as np
import pytest

from exactrank.errors import InvalidInputError
from exactrank.formats import read_dataset
from tests.formats.files import names, offered, quietly, rows

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "size,mass,colour,class\n1.5,1200.25,red,café\n-2,800,green,no\n0.25,3,red,no\n"
ROWS = [[1.5, 1200.25, "red", "café"], [-2, 800, "green", "no"], [0.25, 3, "red", "no"]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(change, text=CLEAN):
    return "".join(f"{change(line)}\n" for line in text.splitlines())


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas in quotes": each_line(lambda x: '"' + x.replace(";", '","') + '"', GERMAN),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "exponents": CLEAN.replace("800", "8.0E+02").replace("0.25,3", ".25,+3"),
    "typeset digits": CLEAN.replace("800", "８００").replace("-2", "−2"),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRCRLF": CLEAN.replace("\n", "\r\r\n"),
    "no final line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n  \n,,,\n"),
    "title": "Field trial\n\n" + CLEAN,
    "padded title": "Field trial;;;\n;;;\n" + GERMAN,
    "comments": "# made in May, by hand, for a test\n" + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "quotes": each_line(lambda line: '"' + line.replace(",", '" , "') + '"'),
    "trailing tabs": each_line(lambda line: f"{line}\t"),
    "trailing delimiter": each_line(lambda line: f"{line},"),
    "empty first column": each_line(lambda line: f",{line}"),
}
SAME_WITH_A_WARNING = {
    "is skipped as a title": "Exported,2024-05-01\nRows,3\n\n" + CLEAN,
    "'shape, , look' is skipped": "shape,,look,\n" + CLEAN,
    "header comes again": CLEAN.replace("\n0.25", "\nsize,mass,colour,class\n0.25"),
    "left out as row names": "," + CLEAN.rstrip().replace("\n", "\n{},").format(7, 3, 5),
    "line 2: this row has no class": CLEAN.replace("class\n", "class\ncm,kg,,\n"),
    "line 6: this row has no class": CLEAN + "\nTotal,2003.25,,\n",
    "line 5: this row has no class": CLEAN + "1,2,red,?\n",
}


@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_give_the_same_table(dataset, form):
    read = dataset(SAME[form])
    assert names(read) == ["size", "mass", "colour"]
    assert rows(read) == ROWS


@pytest.mark.parametrize("warning", SAME_WITH_A_WARNING)
def test_what_is_left_out_is_reported(dataset, warning):
    with pytest.warns(UserWarning, match=warning):
        assert rows(dataset(SAME_WITH_A_WARNING[warning])) == ROWS


@pytest.mark.parametrize(
    ("text", "message", "options", "first_row"),
    [
        ('x,c\n"1,234",a\n5,b', "line 2.*'1,234'.*--decimal", {"decimal": "point"}, [1234, "a"]),
        ("x;c\n1,234;a\n5;b", "line 2.*--decimal", {"decimal": "comma"}, [1.234, "a"]),
        ("x;c\n1.234;a\n5;b", "line 2.*--decimal", {"decimal": "comma"}, [1234, "a"]),
        ("x;c\n1.234;a\n5;b", "line 2.*--decimal", {"decimal": "point"}, [1.234, "a"]),
        ("1,2,a\n3,4,b", "line 1.*--no-header", {"header": False}, [1, 2, "a"]),
        ("red,a\nred,b", "line 1.*--no-header", {"header": False}, ["red", "a"]),
        ("0,1,c\n3,4,b", "line 1.*--header", {"header": True}, [3, 4, "b"]),
        ("x,c\n2,a\n3,a\n5more,b", "line 4.*'5more'.*--nominal", {"nominal": ["x"]}, ["2", "a"]),
        ("Survey, May\n\nx,c\nu,a\nv,b", "line 1.*--skip-lines 1", {"skip_lines": 1}, ["u", "a"]),
        ("x y c\n1 2 a", "--delimiter", {"delimiter": "space"}, [1, 2, "a"]),
        ("x,x,c\n1,2,a", "both called 'x'.*--ignore 2", {"ignore": ["2"]}, [1, "a"]),
        ("x,,c\n1,2,a", "column 2.*--ignore 2", {"ignore": ["2"]}, [1, "a"]),
        ("g,h,i\nx,y,c\n1,2,a\n3,4,a", "line 2.*--skip-lines", {"skip_lines": 1}, [1, 2, "a"]),
        ("x,c\n1,Ѓа".encode("cp1251"), "line 2.*--encoding", {"encoding": "cp1251"}, [1, "Ѓа"]),
        ("c,x\na,\nb,", "no row has a class.*--target", {"target": "C"}, [None, "a"]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    dataset, text, message, options, first_row
):
    with pytest.raises(InvalidInputError, match=f"(?s)data.csv.*{message}"):
        dataset(text)
    assert rows(dataset(text, **options))[0] == first_row


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("x,c\n1.234,a\n5,b", [1.234, "a"]),
        ("x;c\n1,234;a\n0,567;b", [1.234, "a"]),
        ("x;c\n1.234e-02;a\n5.000e+00;b", [0.01234, "a"]),
        ("x;y;c\n1,234;2,5;a", [1.234, 2.5, "a"]),
        ("x;y;c\n1.234;2,5;a", [1234, 2.5, "a"]),
        ("x;y;c\n1.234;2.5;a", [1.234, 2.5, "a"]),
        ('x,y,c\n"1,234",2.5,a', [1234, 2.5, "a"]),
        ('x,c\n"1,234",a\n"1,234,567",b', [1234, "a"]),
    ],
)
def test_the_rest_of_the_file_settles_a_decimal_mark(dataset, text, first_row):
    assert rows(dataset(text))[0] == first_row


def test_a_column_is_not_given_up_for_a_wrong_decimal_mark(dataset):
    assert offered(dataset, "x;z;c\n1.000.000;1;a\n2;1;b", decimal="point") == []


def test_a_numeric_column_stays_numeric_with_missing_cells(dataset):
    read = dataset("x,c\n?,a\nNA,a\n,a\nn/a,a\nNaN,a\n2.5,a")
    assert [row[0] for row in rows(read)] == [None] * 5 + [2.5]


def test_words_for_nothing_are_ordinary_names(dataset):
    read = dataset("region,c\nNA,None\nEU,NA\n?,1\n,nan")
    assert rows(read) == [["NA", "None"], ["EU", "NA"], [None, "1"], [None, "nan"]]


def test_labels_are_sorted_whatever_the_order_of_rows(dataset):
    labels = ["-3", "2", "2.5", "10", "b2", "b10", "Ж", "猫"]
    assert dataset("x,c\n" + "\n".join(f"1,{x}" for x in labels[::-1])).labels == tuple(labels)


def test_classes_convert_to_an_array_of_labels(dataset):
    target = dataset(CLEAN).target
    assert (target.shape, np.asarray(target).tolist()) == ((3,), ["café", "no", "no"])


def test_class_names_with_signs_are_no_orders(dataset):
    labels = {"<=50K", ">50K", "=1+1", "a->b", "x>=5", "A+", "A-", "[red]", "\x1b[31m"}
    assert set(dataset("x,c\n" + "\n".join(f"1,{x}" for x in labels)).labels) == labels


def test_line_breaks_in_cells_do_not_hide_the_delimiter(dataset):
    read = dataset("x;note;c\n" + '1,5;"two\nlines";a\n' * 2 + "2,5;one;b")
    assert rows(read)[0] == [1.5, "two\nlines", "a"]


def test_a_tab_beside_an_empty_cell_counts(dataset):
    assert rows(dataset("x\tc\n1\ta|b\n\ta|b\n\ta|b"))[1] == [None, "a|b"]


def test_a_semicolon_in_every_row_need_not_be_the_delimiter(dataset):
    assert rows(dataset("x,y,c;d\n1,2,a;b")) == [[1, 2, "a;b"]]
    assert rows(dataset("x, cm;c\n1,5;a")) == [[1.5, "a"]]
    assert rows(dataset("1,5;2,5\n3,5;2,5", header=False))[0] == [1.5, "2,5"]


def test_columns_may_be_given_as_integers(dataset):
    assert rows(dataset(CLEAN, target=3, ignore=[1, 4]))[0] == [1200.25, "red"]
    assert dataset("x,a,b\n7,2,1", target=np.array(["b", "a"])).labels == ("b", "a")


def test_quoted_cells_hold_anything(dataset):
    read = dataset('x,c\n1,"a;b,c"\n2,"say ""hi"""\n3,"two\nlines"\n4,5" disk')
    assert [row[1] for row in rows(read)] == ["a;b,c", 'say "hi"', "two\nlines", '5" disk']


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Yes", "yes "),
        ("yes", "yes."),
        ("1", "1.0"),
        ("no", "ｎｏ"),
        ("a  b", "a b"),
        ("a", "a\u200b"),
    ],
)
def test_classes_that_look_alike_may_be_one_or_two(dataset, first, second):
    text = f"x,c\n1,{first}\n2,{second}\n3,{first}"
    assert offered(dataset, text) == ["--names fold", "--names exact"]
    assert dataset(text, names="exact").labels == (first, second.strip())
    assert rows(dataset(text, names="fold")) == [[1, first], [2, first], [3, first]]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-02", "2024-01-03"],
        ["1.5", "lost", "lost"],
        [f"p{i}" for i in range(10)],
        ["1.5", *["None"] * 9],
        ["$5", "€6"],
        ["12 kg", "900 g"],
        ["($5.00)", "$6.00"],
    ],
)
def test_a_column_that_may_be_no_categories_is_asked_about(dataset, cells):
    text = "x,z,c\n" + "\n".join(f"{cell},1,{'ab'[i % 2]}" for i, cell in enumerate(cells))
    assert offered(dataset, text) == ["--ignore x", "--nominal x"]
    assert [row[0] for row in rows(dataset(text, nominal="x"))] == cells


def test_orders_with_another_sign_are_not_silently_classes(dataset):
    assert offered(dataset, "x,r\n1,a<b<c\n2,c<a<b") == ["--nominal r"]


def test_measurements_are_no_classes(dataset):
    text = "c,x\n" + "\n".join(f"a,{i}.5" for i in range(30))
    with pytest.raises(InvalidInputError, match=r"'x'.*--target"):
        dataset(text)
    assert dataset(text, target="1").labels == ("a",)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Dvořak", "cp1250"), ("Иван", "cp1251"), ("café", "cp1252")]
)
def test_text_that_may_be_garbled_names_the_option_that_mends_it(dataset, name, encoding):
    content = f"x,c\n1,{name}".encode(encoding)
    with pytest.raises(InvalidInputError, match=r"line 2: .*--encoding"):
        dataset(content)
    assert f"--encoding {encoding}" in offered(dataset, content)
    assert dataset(content, encoding=encoding).labels == (name,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (",,\n", "no rows"),
        ("x,c\n", "header but no rows"),
        (CLEAN + "1,2,red\n", "line 5: 3 cells in a table of 4"),
        (CLEAN + "1,5,2,red,no\n", "line 5: 5 cells in a table of 4"),
        ("x,c\n1,5,a\n2,5,b\n", "line 2: 3 cells in a table of 2"),
        ("x,c\nbig,red,a\nsmall,blue,b\nsmall,blue,b", "line 2: 3 cells in a table of 2"),
        (CLEAN + "#DIV/0!,2,red,no\n", "line 5, column 'size': '#DIV/0!' is not a number"),
        (CLEAN + "inf,2,red,no\n", "line 5, column 'size': 'inf' is not a number"),
        (CLEAN + "1e999999999,2,red,no\n", "line 5, column 'size'.* past the limit"),
        (CLEAN + '"1,5",2,red,no\n', "line 5.*'1,5' is not a number with a decimal point"),
        (CLEAN.replace("class\n", "class\ncm,kg,-,-\n"), "line 2, column 'size': 'cm'"),
        (CLEAN.replace("café", '"café'), "line 2: a quote is not closed"),
        (CLEAN.replace(",no", ',"no'), "line 3: a quote is not closed"),
        (CLEAN + '1,2,red,"n', "line 5: a quote is not closed"),
        (CLEAN.replace("green", "green\0"), "line 3: "),
        (CLEAN.encode("utf-16")[:-1], "utf-16"),
        (CLEAN + "\x1a", "line 5: "),
        (f"```csv\n{CLEAN}```\n", "line 6: "),
        ("x,c\n1,café\n".encode() + "2,café\n".encode("cp1252"), "line 3: .*--encoding"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        (gzip.compress(b"x", mtime=0), "archive"),
    ],
)
def test_a_damaged_file_is_an_error_that_names_the_place(dataset, content, message):
    with pytest.raises(InvalidInputError, match=f"data.csv.*{message}"):
        quietly(dataset, content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "kind"}, "--target 'kind' names no column; the columns are 'size'"),
        ({"ignore": ["9"]}, "--ignore '9' names no column"),
        ({"target": "class", "ignore": "class"}, "both the target and ignored"),
        ({"delimiter": "ab"}, "one character"),
        ({"decimal": ","}, "one of 'point', 'comma'"),
        ({"ranking_columns": "ranks"}, "ranking_columns.*'ranks'"),
        ({"encoding": "klingon"}, "not an encoding"),
        ({"skip_lines": 9}, "no line is left"),
    ],
)
def test_a_bad_option_is_an_error(dataset, options, message):
    with pytest.raises(InvalidInputError, match=message):
        dataset(CLEAN, **options)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InvalidInputError, match="cannot read"):
            read_dataset(path)
