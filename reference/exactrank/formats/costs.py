"""A CSV file of what it costs to test each label."""

import re
from collections.abc import Sequence
from pathlib import Path

from exactrank.formats.csv.table import read_csv
from exactrank.formats.decimals import DecimalMark, NumberReader
from exactrank.formats.names import Header, composed, listed
from exactrank.formats.reading import quoted, read_source

COLUMNS = ("label", "cost")


def read_costs(
    path: str | Path,
    labels: Sequence[str],
    *,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> dict[str, float]:
    """The positive cost of each of these labels, from the columns `label` and `cost`."""
    source = read_source(path, encoding)
    if not any(set(re.findall(r"\w+", line.casefold())) >= set(COLUMNS) for line in source.lines):
        raise source.error("a costs file needs a header with the columns 'label' and 'cost'")
    table = read_csv(source, True, None, COLUMNS)
    header = Header(source, table.names)
    label_column, cost_column = (header.require(name, "the costs file's") for name in COLUMNS)
    texts, codes = table.texts(label_column)
    numbers = NumberReader(table, decimal).read(cost_column).tolist()
    costs: dict[str, float] = {}
    for row, (code, cost) in enumerate(zip(codes.tolist(), numbers, strict=True)):
        if not (label := composed(texts[code] or "")):
            raise table.error("the label is missing", label_column, row)
        if label in costs:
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
