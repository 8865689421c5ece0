"""The command `oracle vectors`."""

import argparse
from dataclasses import replace
from pathlib import Path

from exactrank.cli.options import add_json
from exactrank.cli.oracle_check import add_case_options, plans
from exactrank.cli.output import print_json, print_table, progress
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import write_file
from exactrank.oracle.wire import schema_files, vector_file


def add_vectors(parser: argparse.ArgumentParser) -> None:
    """Write test vectors: for each operation a file OP.json of inputs and their right answers.

    Each case has flags that name the mistakes it is meant to catch. The same options give the
    same files.

    example:
      exactrank oracle vectors vectors --op kendall --op ric_p
    """
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder to write to")
    add_case_options(parser, "all")
    parser.add_argument(
        "--arithmetic",
        choices=("exact", "float"),
        default="exact",
        help="float: the inputs are JSON numbers that float32 holds exactly (default: exact)",
    )
    parser.add_argument(
        "--schemas", action="store_true", help="also write the JSON Schemas, to DIR/schemas"
    )
    add_json(parser)


def run_vectors(arguments: argparse.Namespace) -> int:
    folder, chosen, written = arguments.folder, plans(arguments), []
    if folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"{folder} is a file; give the name of a folder")
    with progress("operations") as report:
        for done, plan in enumerate(chosen):
            report(done, len(chosen))
            floats = arguments.arithmetic == "float"
            text, count = vector_file(replace(plan, arithmetic="float32" if floats else "exact"))
            path = folder / f"{plan.operation.name}.json"
            write_file(path, text)
            written.append({"op": plan.operation.name, "count": count, "file": str(path)})
    for name, text in schema_files().items() if arguments.schemas else ():
        write_file(folder / "schemas" / name, text)
    if arguments.json:
        print_json({"files": written})
    else:
        print_table(
            ["op", "cases", "file"], [list(row.values()) for row in written], right={"cases"}
        )
    return 0
