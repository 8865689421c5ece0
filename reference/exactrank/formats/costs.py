"""A CSV file of what it costs to test each label."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from exactrank.formats.csv_table import read_csv
from exactrank.formats.decimals import DecimalMark, NumberReader
from exactrank.formats.names import Header, Names, composed, folded, listed
from exactrank.formats.offers import tried
from exactrank.formats.reading import quoted, read_bytes, source_of

COLUMNS = ("label", "cost")


def read_costs(
    path: str | Path,
    labels: Sequence[str],
    *,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    names: Names | None = None,
) -> dict[str, float]:
    """The positive cost of each of the `labels`, from the file's columns `label` and `cost`.

    The keywords are those of `read_dataset`.
    """
    read = partial(_costs, path, read_bytes(path), labels, names)
    return tried(read, {"decimal": decimal, "encoding": encoding})


def _costs(
    path: str | Path,
    data: bytes,
    labels: Sequence[str],
    names: Names | None,
    decimal: DecimalMark | None,
    encoding: str | None,
) -> dict[str, float]:
    source = source_of(path, data, encoding)
    if not any(set(re.findall(r"\w+", line.casefold())) >= set(COLUMNS) for line in source.lines):
        raise source.error("a costs file needs a header with the columns 'label' and 'cost'")
    table = read_csv(source, True, None, COLUMNS)
    header = Header(source, table.names)
    label_column, cost_column = (header.require(name, "the costs file's") for name in COLUMNS)
    texts, codes = table.texts(label_column)
    numbers = NumberReader(table, decimal).read(cost_column).tolist()
    costs: dict[str, float] = {}
    usual = {folded(label): label for label in labels}
    if names == "exact" or len(usual) < len(labels):
        usual = {}
    for row, (code, cost) in enumerate(zip(codes.tolist(), numbers, strict=True)):
        if not (label := composed(texts[code] or "")):
            raise table.error("the label is missing", label_column, row)
        if (label := usual.get(folded(label), label)) in costs:
            raise table.error(f"{quoted(label)} already has a cost", label_column, row)
        if not cost > 0:
            raise table.error(f"{quoted(label)} needs a cost above 0", cost_column, row)
        costs[label] = cost
    others = sorted(costs.keys() - set(labels))
    if lacking := [label for label in labels if label not in costs]:
        instead = f"; it names {listed(others)}, which the data lacks" if others else ""
        raise source.error(f"there is no cost for {listed(lacking)}{instead}")
    if others:
        source.warn(f"the data has no label {listed(others)}, so that cost is not used")
    return {label: costs[label] for label in labels}
