"""Which column of a data set is the target, and which are no features."""

import io

import pandas as pd
import pytest

from exactrank.formats import Classes, read_dataset
from tests.formats.files import names, offered, pairs, quietly, refusal, rows, saved

pytestmark = pytest.mark.filterwarnings("error")


def table(header, row, n=12):
    return "\n".join([header, *(row(i, "ab"[i % 2]) for i in range(n))])


@pytest.mark.parametrize(
    "heading", ["row_id", "PassengerId", "ID", "No.", "index", "Unnamed: 0", "identifier", "obs"]
)
def test_an_id_is_left_out(dataset, heading):
    text = table(f"{heading},noise,y", lambda i, y: f"{i},0.{i % 3},{y}")
    with pytest.warns(UserWarning, match=heading):
        read = dataset(text)
    assert (names(read), read.read_as.skipped) == (["noise"], (heading,))
    assert names(dataset(text, numeric=heading)) == [heading, "noise"]


def test_an_id_may_repeat_now_and_then(dataset):
    text = "id,x,y\n" + "".join(f"{max(i, 1)},{i % 3},{'ab'[i > 9]}\n" for i in range(20))
    with pytest.warns(UserWarning, match="'id'"):
        assert names(dataset(text)) == ["x"]


def test_a_frame_keeps_its_floats_and_its_index_is_no_feature():
    pandas = pytest.importorskip("pandas")
    cells = {"x": [1.234, 2.345], "typed": ["1,5", "2,5"], "y": ["a", "b"]}
    frame = pandas.DataFrame(cells, index=pandas.Index([7, 9], name="person"))
    for decimal in (None, "comma"):
        with pytest.warns(UserWarning, match="'person'"):
            read = read_dataset(frame, decimal=decimal)
        assert rows(read) == [[1.234, 1.5, "a"], [2.345, 2.5, "b"]]


@pytest.mark.parametrize("form", ["${}K", "{} months", "{} km/h", "Rs. {}", "{}GB", '"${},000"'])
def test_any_one_unit_leaves_numbers(dataset, form):
    read = dataset("v,y\n" + "".join(f"{form.format(i % 12 + 1)},a\n" for i in range(24)))
    assert [row[0] for row in rows(read)[:2]] == ([1000, 2000] if "," in form else [1, 2])


@pytest.mark.parametrize("cells", [["2WD", "4WD"], ["1st", "2nd", "3rd"], ["0-4", "5-9"]])
def test_a_few_codes_with_digits_are_categories(dataset, cells):
    read = dataset("v,y\n" + "".join(f"{cell},a\n" for cell in cells * 4))
    assert read.features.attributes[0].values == tuple(cells)


@pytest.mark.parametrize("forms", [["{} Jan 2020"], ['"May {}, 2020"'], ["{} days", "{} weeks"]])
def test_dates_in_words_and_mixed_units_are_asked_about(dataset, forms):
    cells = [form.format(i + 1) for i in range(12) for form in forms] * 2
    text = "v,x,y\n" + "".join(f"{cell},{i},{'ab'[i % 2]}\n" for i, cell in enumerate(cells))
    assert offered(dataset, text) == ["--ignore v", "--nominal v"]


@pytest.mark.parametrize("heading", ["Survived", "y", "class_label", "species"])
def test_an_outcome_before_the_last_column_is_asked_about(dataset, heading):
    text = table(f"{heading},age,port", lambda i, y: f"{y},{i},{'SC'[i > 4]}")
    assert offered(dataset, text) == [f"--target {heading}", "--target port"]
    assert dataset(text.replace("port", "result")).labels == ("C", "S")


def test_a_coordinate_is_no_outcome(dataset):
    text = table("x,y,colour", lambda i, y: f"{i},{i % 3},{y}")
    assert dataset(text).labels == ("a", "b")


def test_a_note_is_no_class_beside_the_only_other_column(dataset):
    text = table("kind,note", lambda i, y: f"{y},seen {i % 4}")
    assert offered(dataset, text) == ["--target kind", "--target note"]


def test_a_last_column_with_no_rival_is_the_class(dataset):
    assert dataset(table("x,z,cluster_id", lambda i, y: f"{i},{i},{i % 2}")).labels == ("0", "1")
    assert len(dataset(table("kind,y", lambda i, y: f"{y},c{i % 9}")).labels) == 9


def test_na_is_missing_among_yes_and_no_but_not_among_regions(dataset):
    with pytest.warns(UserWarning, match="line 4"):
        assert dataset("x,rain\n1,Yes\n2,No\n3,NA").labels == ("No", "Yes")
    assert dataset("x,region\n1,EU\n2,SA\n3,NA").labels == ("EU", "NA", "SA")


def test_an_id_is_left_out_of_arff_too(dataset):
    text = "@attribute id real\n@attribute x real\n@attribute c {a,b}\n@data\n7,1,a\n3,1,b"
    with pytest.warns(UserWarning, match="'id'"):
        assert names(dataset(text, "d.arff")) == ["x"]


@pytest.mark.parametrize("heading", ["key", "case_no", "mass index", "CUSTID", "order #"])
def test_a_doubtful_id_is_asked_about(dataset, heading):
    text = table(f"{heading},noise,y", lambda i, y: f"{7 * i},1,{y}")
    assert offered(dataset, text) == [f"--ignore {heading}", f"--numeric {heading}"]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [("x", "{}"), ("acid", "{}"), ("no of rooms", "{}"), ("index", "1.{}1"), ("shop_id", "4")],
)
def test_other_columns_are_features(dataset, heading, cell):
    assert names(dataset(table(f"{heading},y", lambda i, y: f"{cell.format(i)},{y}"))) == [heading]


@pytest.mark.parametrize("heading", ["class", "Target", "label"])
def test_the_column_called_class_is_the_target(dataset, heading):
    text = table(f"{heading},x,colour", lambda i, y: f"{y},{i},{['red', 'blue'][i > 4]}")
    assert rows(dataset(text))[:2] == [[0, "red", "a"], [1, "red", "b"]]


@pytest.mark.parametrize(
    ("last", "cells"), [("survived", "01"), ("satisfaction", "pq"), ("grade", "pf")]
)
def test_a_class_beside_an_outcome_is_asked_about(dataset, last, cells):
    text = table(f"class,age,{last}", lambda i, y: f"{y},{i},{cells[i > 4]}")
    assert offered(dataset, text) == ["--target class", f"--target {last}"]


def test_in_arff_the_last_attribute_may_be_the_target_whatever_the_names(dataset):
    text = "@attribute class {a,b}\n@attribute x real\n@attribute band {p,q}\n@data\na,1,p\nb,2,q"
    assert offered(dataset, text, "d.arff") == ["--target class", "--target band"]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("year", lambda i: 19 + i % 3),
        ("fold", lambda i: i % 3),
        ("built", lambda i: 2019 + i % 3),
        ("Notes", lambda i: ["", "rechecked", "late"][i % 3]),
        ("z", lambda i: f"seen by the night shift {i % 4} times"),
        ("z", lambda i: "checked"),
        ("z", lambda i: f"{60 + i % 3}.25"),
        ("z", lambda i: 1200 + 7 * i),
    ],
)
def test_an_unlikely_last_column_is_asked_about(dataset, heading, cell):
    text = table(f"x,fault,{heading}", lambda i, y: f"{i},{y},{cell(i)}")
    assert offered(dataset, text) == ["--target fault", f"--target {heading}"]
    assert dataset(text, target="fault").labels == ("a", "b")


@pytest.mark.parametrize(
    ("cells", "more"),
    [
        (["1,2,3", "2,1,3", "3,1,2", "2,3,1"], ""),
        (["1,2,3", "2,1,", "1,1,3", "2,3,1"], ""),
        (["0,1,2", "1,0,2", "2,0,1", "1,2,0"], " --ranking-columns scores"),
        (["1,0,0", "0,1,0", "0,0,1"], " --ranking-columns scores"),
        (["p,q,r", "q,p,r", "r,p,q", "q,r,p"], " --ranking-columns order"),
    ],
)
def test_the_other_columns_of_a_ranking_are_not_silently_features(dataset, cells, more):
    text = table("x,A,B,C", lambda i, _: f"{i + 5},{cells[i % len(cells)]}")
    assert offered(dataset, text) == [f"--target A --target B --target C{more}", "--target C"]


def test_headings_of_places_make_a_ranking_of_any_names(dataset):
    text = table("x,1st,2nd", lambda i, _: f"{i},{'pqr'[i % 3]},{'qrs'[i % 3]}")
    assert offered(dataset, text)[0] == "--target 1st --target 2nd --ranking-columns order"


def multilabel(relation):
    declared = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
    return f"@relation '{relation}'\n{declared}@data\n1,0,1,0"


@pytest.mark.parametrize(("relation", "labels"), [("t: -C 2", "ab"), ("t: -split 3 -C -2", "cd")])
def test_the_labels_of_meka_are_no_features(dataset, relation, labels):
    text, (first, second) = multilabel(relation), labels
    assert offered(dataset, text, "d.arff") == [
        f"--target {first} --target {second} --ranking-columns scores",
        f"--target {first} --ignore {second}",
        f"--target {second} --ignore {first}",
    ]
    assert offered(dataset, text, "d.arff", target=first) == [f"--ignore {second}"]
    read = dataset(text, "d.arff", target=list(labels), ranking_columns="scores")
    assert pairs(read.target) == [{(first, second)}]


def test_an_option_of_a_weka_filter_declares_no_labels(dataset):
    assert names(dataset(multilabel("t-weka.filters.Add -C 2"), "d.arff")) == ["a", "b", "c"]
    assert names(dataset(multilabel("t: -C 1"), "d.arff")) == ["b", "c", "d"]


def test_the_labels_of_mulan_are_no_features(dataset, tmp_path):
    labels = '<labels xmlns="urn:labels"><label name="{}"/><label name="d"></label></labels>'
    saved(tmp_path, labels.format("of another file"), "other.xml")
    saved(tmp_path, "<not closed", "broken.xml")
    assert names(dataset(multilabel("t"), "t-train.arff")) == ["a", "b", "c"]
    saved(tmp_path, labels.format("c"), "t.xml")
    assert "--target d --ignore c" in offered(dataset, multilabel("t"), "t-train.arff")


def flags(header, words=("0", "1")):
    """A column of fractions, and then columns of 0 and 1."""
    bits = range(header.count(","))
    return table(header, lambda i, _: ",".join([f"{i}.5", *(words[i >> k & 1] for k in bits)]))


def as_arff(text, values="0,1"):
    header, _, data = text.partition("\n")
    declared = "".join(f"@attribute {name} {{{values}}}\n" for name in header.split(",")[1:])
    return f"@relation r\n@attribute x real\n{declared}@data\n{data}"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (as_arff(flags("x,sea,sky,sand")), ["sea", "sky", "sand"]),
        (as_arff(flags("x,word,TAG_a,TAG_b")), ["TAG_a", "TAG_b"]),
        (flags("x,sea,sky,sand"), ["sea", "sky", "sand"]),
        (flags("x,sea_label,sky_label"), ["sea_label", "sky_label"]),
        (flags("x,Class1,Class2"), ["Class1", "Class2"]),
    ],
)
def test_labels_that_nothing_declares_are_not_silently_features(dataset, text, labels):
    *others, last = labels
    assert offered(dataset, text) == [
        f"--target {last} " + " ".join(f"--ignore {x}" for x in others),
        " ".join(f"--target {x}" for x in labels) + " --ranking-columns scores",
        f"--target {last}",
    ]


def test_labels_may_be_true_and_false(dataset):
    text = as_arff(flags("x,is_sea,is_sky", ("FALSE", "TRUE")), "FALSE,TRUE")
    assert offered(dataset, text) == ["--target is_sky --ignore is_sea", "--target is_sky"]


@pytest.mark.parametrize(
    "text",
    [
        flags("x,smoker,ill"),
        as_arff(flags("x,smoker,ill")),
        flags("x,a,b,outcome"),
        flags("x,colour_red,colour_blue,bought"),
        flags("age,HasCrCard,IsActiveMember,Exited").replace(".5", ""),
        flags("distance,used_chip,used_pin,fraud"),
        as_arff(flags("x,a,b,class")),
    ],
)
def test_features_of_0_and_1_may_stand_before_a_class(dataset, text):
    assert dataset(text).labels == ("0", "1")


SALES = "shop,mass,price,kind\nN,1,5,a\nN,2,6,b\nS,3,7,a\nS,4,8,b\n"


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        (SALES + ",10,26,Total", ["kind=Total"]),
        (SALES + "\nGrand total:,10,26,4\nSource: us,,,", ["shop=Grand total:"]),
        (SALES + ",10,,Gesamt", ["kind=Gesamt"]),
        (SALES + ",10,26,Sum\n,2.5,6.5,Mean", ["kind=Mean", "kind=Sum"]),
        (SALES.replace("\n", "\n,10,26,TOTAL\n", 1), ["kind=TOTAL"]),
        (
            SALES.replace("S,3", "N Total,3,11,2\nS,3") + "Total,10,26,4",
            ["shop=N Total", "shop=Total"],
        ),
        (SALES.replace("S,3", ",3,11,Total\nS,3") + ",7,15,Total", ["kind=Total"]),
        (SALES + ",10,26,4", ["kind=4"]),
        (SALES + "Razem,10,,4", ["kind=4"]),
        (SALES + "Total,10,26,a", ["shop=Total"]),
        (SALES + "Median,2.5,6.5,a", ["shop=Median"]),
        (SALES + ",2.5,6.5,Average", ["kind=Average"]),
        (SALES + "S,2.5,6.5,Average", ["kind=Average"]),
        (SALES + "Average,2.5,6.51,a", ["shop=Average"]),
        (SALES + "Totaal,10,26,a", ["shop=Totaal"]),
        (SALES + "S,Total,26,a", ["mass=Total"]),
        (SALES.replace("S,3", "Total,3,11,a\nS,3") + "Total,7,15,a", ["shop=Total"]),
    ],
)
def test_a_row_of_totals_is_no_class_and_no_case(dataset, text, ignored):
    assert offered(dataset, text)[0] == " ".join(f"--ignore {word}" for word in ignored)
    read = quietly(dataset, text, ignore=ignored)
    assert (rows(read), read.labels) == (rows(dataset(SALES)), ("a", "b"))


def test_a_note_under_the_classes_is_no_class(dataset):
    text = "class,x,z\na,1,2\nb,3,4\nSource: us,,"
    assert offered(dataset, text)[0] == "--ignore class=Source: us"
    assert dataset(text, ignore=["Source: us"] * 2).labels == ("a", "b")


@pytest.mark.parametrize("word", ["Total", "Mean"])
def test_a_total_may_be_named_in_any_column(dataset, word):
    text = "year,shop,mass,kind\n1,N,1,a\n1,N,2,b\n2,S,3,a\n2,S,4,b\n"
    assert offered(dataset, f"{text}6,{word},10,a")[0] == f"--ignore shop={word}"


@pytest.mark.parametrize("title", ["Mushrooms,UCI\n", "Mushrooms,UCI\n\n"])
def test_a_title_as_wide_as_the_table_is_no_header(dataset, title):
    text, lines = "colour,edible\nred,1\nblue,0\nred,1", title.count("\n")
    assert offered(dataset, title + text)[0] == f"--skip-lines {lines}"
    assert offered(dataset, "Mushrooms,UCI\ncolour,class\nred,e\nblue,p")[0] == "--skip-lines 1"


def test_lists_of_codes_show_no_decimal_mark(dataset):
    text = "mass;codes;kind\n1.200;1,2;a\n2.300;1,3;b\n1.100;2,3,4;a"
    assert offered(dataset, text, nominal="codes") == ["--decimal point", "--decimal comma"]


def test_an_index_that_repeats_is_a_column_like_the_others(dataset):
    frame = pd.read_csv(io.StringIO(SALES))
    assert rows(read_dataset(frame.set_index("shop"))) == rows(dataset(SALES))
    assert rows(read_dataset(frame.set_index("kind"), target="kind")) == rows(dataset(SALES))


def test_a_frame_has_no_lines_to_skip():
    frame = pd.DataFrame({"x": list("uvw"), "": list("kll"), "class": list("cab")})
    assert offered(read_dataset, frame) == ["--ignore 2"]
    assert "no lines" in str(refusal(read_dataset, frame, skip_lines=1))


def test_a_number_that_names_a_column_of_a_frame_is_not_taken_for_a_place():
    frame = pd.DataFrame([[1.5, "u", "a"], [2.5, "v", "b"]])
    assert "target=2" in str(refusal(read_dataset, frame, target=2))
    assert "ignore=1" in str(refusal(read_dataset, frame, ignore=1))
    assert read_dataset(frame, target="2").labels == read_dataset(frame, target=3).labels


@pytest.mark.parametrize(
    "row",
    ["S,10,9,c", "W,10,9,c", "S,5,9,Average", "Total,5,9,a", "Mean Girls,5,9,c", "S,5,9,Overall"],
)
def test_a_rare_value_or_a_sum_by_chance_makes_no_total(dataset, row):
    assert len(rows(dataset(SALES + row))) == 5
    assert len(rows(dataset(SALES.replace("\n", f"\n{row}\n", 1)))) == 5


def test_letters_before_numbers_may_be_the_class_of_a_file_without_a_header(dataset):
    text = "T,2,8\nI,5,9\nT,4,8\nI,7,9\nT,1,7"
    assert offered(dataset, text)[:2] == [f"--no-header --target {j}" for j in (1, 3)]


def test_a_class_may_be_called_total(dataset):
    assert dataset(SALES.replace(",b", ",Total")).labels == ("Total", "a")
    assert dataset(SALES + "S,5,9,Total", names="exact").labels == ("Total", "a", "b")
    assert dataset(SALES + "S,5,9,c").labels == ("a", "b", "c")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$0.50", "$1,200.50", "-$3"], [0.5, 1200.5, -3]),
        (["0,50 €", "1.200,50 €", "NA"], [0.5, 1200.5, None]),
        (["12 kg", "13.5kg"], [12, 13.5]),
        (["5%", "12.5%"], [5, 12.5]),
        (["2wd", "4wd"], ["2wd", "4wd"]),
    ],
)
def test_amounts_in_one_unit_are_numbers(dataset, cells, expected):
    read = dataset("price;y\n" + "\n".join(f"{cell};a" for cell in cells))
    assert [row[0] for row in rows(read)] == expected


@pytest.mark.parametrize(
    "classes",
    [
        ["pH=7", "pH>7"],
        ["pH<7", "pH>7"],
        ["Home > Garden", "Toys > Lego"],
        ["Home > Garden > Other", "Toys > Other"],
    ],
)
def test_classes_that_look_like_orders_are_asked_about(dataset, classes):
    text = table("x,y", lambda i, _: f"{i},{classes[i % 2]}")
    assert offered(dataset, text)[0] == "--nominal y"
    assert set(dataset(text, nominal="y").labels) == set(classes)


def test_classes_of_changes_that_go_both_ways_are_asked_about(dataset):
    text = "x,class\n1,C>T\n2,T>C\n3,G>A\n4,C>T"
    assert offered(dataset, text) == ["--nominal class", "--ranking-columns order"]
    assert dataset(text.replace("class", "label")).labels == ("A", "C", "G", "T")


def test_a_number_of_observations_is_no_id(dataset):
    assert names(dataset(table("n_obs,x,class", lambda i, y: f"{7 * i},1,{y}"))) == ["n_obs", "x"]


def test_a_feature_that_looks_like_orders_is_no_target(dataset):
    read = dataset("shelf,x,sold\nHome > Garden,1,p\nToys > Lego,2,q")
    assert (names(read), read.labels) == (["shelf", "x"], ("p", "q"))


@pytest.mark.parametrize("text", ["x,y\n1,a>b\n2,b>a", "x,y\n1,a>b\n2,b>c", "x,ranking\n1,a>b"])
def test_plain_orders_need_no_option(dataset, text):
    assert not isinstance(dataset(text).target, Classes)


def test_na_among_numbered_classes_is_missing(dataset):
    with pytest.warns(UserWarning, match="line 3"):
        assert rows(dataset("x,y\n1,2\n2,NA\n3,1")) == [[1, "2"], [3, "1"]]


@pytest.mark.parametrize(
    "text", ["x,y\ninf,a\n1.5,a\n2,b", "x,p,y\n#DIV/0!,$1,a\n1.5,$2,b\n2,$3,c"]
)
def test_a_bad_cell_in_the_first_row_makes_it_no_header(dataset, text):
    assert offered(dataset, text) == []


def test_a_reading_holds_all_the_options_that_the_file_needs(dataset):
    content = "x;key;y\n1,500;7;Sí\n2;3;sí".encode("cp1252")
    complete = "--encoding cp1252 --ignore key --names fold --decimal comma"
    assert complete in offered(dataset, content)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_is_read_as_its_file_is(dataset, library):
    frames = pytest.importorskip(library)
    frame = frames.DataFrame({"class": ["a", "b"], "x": [1.234, None], "zip": ["10", "20"]})
    assert rows(read_dataset(frame)) == rows(dataset("class,x,zip\na,1.234,10\nb,,20"))
    if library == "pandas":
        frame = frame.astype({"zip": "category"})
    else:
        frame = frame.cast({"zip": frames.Categorical})
    assert rows(read_dataset(frame)) == [[1.234, "10", "a"], [None, "20", "b"]]
    classes = frames.DataFrame({"x": [1, 2], "y": ["Yes", "yes"]})
    assert offered(read_dataset, classes) == ["--names fold", "--names exact"]


def test_an_offer_does_not_number_a_column_as_another_is_called(dataset):
    text = "x,,2,class\n1.5,7,3.5,a\n2.5,8,4.5,b"
    assert offered(dataset, text, header=True)[0] == "--ignore column 2"
    assert names(dataset(text, header=True, ignore="column 2")) == ["x", "2"]
