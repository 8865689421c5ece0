"""`exactrank oracle vectors`, and the published JSON Schemas."""

import json
from importlib.resources import files
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from exactrank.cli.main import main
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.json_values import parse_line, to_json
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.wire import reply_to, schema_files, vector_file

ROOT = Path(__file__).parents[2]


def validator(name):
    schema = json.loads((files("exactrank.oracle") / f"schemas/{name}.schema.json").read_text())
    return Draft202012Validator(schema)


PROTOCOL, VECTORS = validator("protocol"), validator("vectors")


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    assert main(["oracle", "vectors", str(folder), "--max-labels", "3"]) == 0
    return {path.stem: json.loads(path.read_text()) for path in folder.iterdir()}


def replayed(op, case):
    request = {"id": case["id"], "op": op, "input": case["input"]}
    return request, reply_to(to_json(request).encode())


def test_the_shipped_schemas_are_the_generated_ones():
    for name, text in schema_files().items():
        shipped = (files("exactrank.oracle") / "schemas" / name).read_text()
        assert shipped == text, "run python -m exactrank.oracle.wire"


def test_the_schemas_are_valid_and_name_every_operation():
    for checker in (PROTOCOL, VECTORS):
        checker.check_schema(checker.schema)
        assert set(checker.schema["$defs"]["op"]["enum"]) == set(OPERATIONS)
    hello = {"id": 0, "op": "hello", "input": {"protocol": 1}}
    PROTOCOL.validate(hello)
    PROTOCOL.validate(reply_to(json.dumps(hello).encode()))


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_file_fits_its_schema_and_the_server_agrees_with_it(documents, op):
    document = documents[op]
    cases, invalid = document["cases"], document["invalid"]
    assert (document["version"], document["op"], document["count"]) == (1, op, len(cases))
    assert len({case["id"] for case in cases + invalid}) == len(cases + invalid)
    some = cases[:: len(cases) // 4] + cases[-1:]
    VECTORS.validate(document | {"cases": some})
    for case in some:
        request, reply = replayed(op, case)
        assert reply["result"] == case["expect"]
        PROTOCOL.validate(request)
        PROTOCOL.validate(reply)
    errors = [replayed(op, case)[1] for case in invalid]
    assert {reply["error"]["kind"] for reply in errors} == {"invalid_input"}
    PROTOCOL.validate(errors[0])


@pytest.mark.parametrize(
    "line",
    [
        {"id": 1, "op": "tau", "input": {}},
        {"id": 1, "op": "top_k", "input": {"predicted": {"order": [0]}, "target": 0}},
        {"id": 1, "op": "ulam", "input": {"predicted": [0], "true": [0]}},
        {"id": 1, "op": "coupling", "input": {"relation": [["1/0"]]}},
        {"id": 1},
        {"id": 1, "result": {"order": [0, 0]}},
        {"id": 1, "error": {"kind": "oops", "message": ""}},
    ],
)
def test_the_protocol_schema_refuses_malformed_lines(line):
    assert not PROTOCOL.is_valid(line)


@pytest.mark.parametrize(
    "result", [{"order": [1, 0]}, {"orders": [[1, 0]]}, {"orders": [[1, 0]], "count": None}]
)
def test_the_schema_and_the_check_both_take_optima_without_a_count(result):
    PROTOCOL.validate({"id": 1, "result": result})
    assert OPERATIONS["kemeny"].result.from_json(result, 0, 1000).orders == ((1, 0),)


def test_known_traps_are_there_with_their_flags(documents):
    def flagged(op, flag):
        return [case["expect"] for case in documents[op]["cases"] if flag in case["flags"]]

    assert flagged("ric_p", "one-sort")[0]["orders"] == [[0, 1, 2]]
    # Five voters: the Borda scores are 13/2, 9/2 and 4.
    assert flagged("weighted_voting", "tied-ballots")[0]["scores"] == ["13/10", "9/10", "4/5"]
    assert [r["orders"][0][0] for r in flagged("kemeny", "unranked-labels")] == [0, 1]
    assert flagged("kemeny", "cycle")[0]["count"] == "3"
    assert flagged("copeland", "cycle")[1]["scores"] == ["1", "1", "1"]


def test_the_first_size_that_overflows_is_there_and_the_manual_explains_each_flag(documents):
    large = json.loads(vector_file(Plan(OPERATIONS["spearman"], min_labels=257))[0])
    (case,) = (case for case in large["cases"] if "overflow" in case["flags"])
    assert int(case["expect"]) == 1861 * (1861**2 - 1) // 3 > 2**31 > 1860 * (1860**2 - 1) // 3
    page = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
    cases = [case for d in (large, *documents.values()) for case in d["cases"] + d["invalid"]]
    assert not {flag for case in cases for flag in case["flags"] if f"`{flag}`" not in page}


def test_float_vectors_hold_json_numbers_and_the_seed_decides_the_file(cli, tmp_path):
    def written(*options):
        words = ["--op", "coupling", "--max-labels", 3, "--arithmetic", "float", "--json"]
        (entry,) = cli("oracle", "vectors", tmp_path, *words, *options).json["files"]
        return Path(entry["file"]).read_bytes()

    text = written("--schemas")
    assert text == written() != written("--seed", 1)
    assert json.loads((tmp_path / "schemas/vectors.schema.json").read_text()) == VECTORS.schema
    for case in parse_line(text)["cases"]:
        assert '"' not in to_json(case["input"]["relation"])
        assert replayed("coupling", case)[1]["result"] == case["expect"]


def test_a_stored_file_of_version_1_still_holds_and_a_newer_one_is_refused():
    stored = json.loads((ROOT / "tests/oracle/vectors-version-1.json").read_text())
    VECTORS.validate(stored)
    results = [replayed(stored["op"], case)[1]["result"] for case in stored["cases"]]
    assert results == [case["expect"] for case in stored["cases"]]
    (error,) = VECTORS.iter_errors(stored | {"version": 2})
    assert (error.json_path, error.message) == ("$.version", "1 was expected")


def test_a_file_in_place_of_the_folder_is_left_alone(cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    finished = cli("oracle", "vectors", tmp_path / "notes")
    assert (finished.status, (tmp_path / "notes").read_text()) == (2, "mine")
