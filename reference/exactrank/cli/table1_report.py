"""Tables 1 and 2 in each form of output."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from exactrank.cli.text import csv_table
from exactrank.experiments.table1 import DECIMALS, Cell, contests, sign_test

TITLES = {"c45": "C4.5", "ripper": "Ripper", "naive-bayes": "Naive Bayes", "stump": "Stump"}
OTHER_PROTOCOL = "†"


class Section(NamedTuple):
    """A titled table."""

    title: str
    header: list[str]
    rows: list[list[str]]


def document(cells: Sequence[Cell]) -> dict[str, object]:
    """Both tables for JSON. The p-values are exact."""
    table2 = []
    for contest in contests(cells):
        one_sided, two_sided = map(str, sign_test(contest.wins, contest.losses))
        paper = contest.paper and dict(zip(("wins", "losses"), contest.paper, strict=True))
        table2.append(
            asdict(contest) | {"p_one_sided": one_sided, "p_two_sided": two_sided, "paper": paper}
        )
    table1 = [_record(cell) | {"c_distribution": cell.result.c_distribution} for cell in cells]
    return {"table1": table1, "table2": table2}


def as_csv(cells: Sequence[Cell]) -> str:
    """Table 1 with a line for each cell."""
    records = [_record(cell) for cell in cells]
    rows = (["" if value is None else value for value in record.values()] for record in records)
    return csv_table(list(records[0]), rows)


def _record(cell: Cell) -> dict[str, object]:
    return {
        "dataset": cell.dataset,
        "m": len(cell.result.c_distribution or ()),
        "learner": cell.learner,
        "strategy": cell.strategy,
        "ties": cell.ties,
        "protocol": cell.plan.protocol,
        "position_error": cell.error,
        "paper": cell.paper,
        "sampled_rows": cell.result.sampled_rows,
        "tie_budget": cell.plan.tie_budget,
        "as_in_paper": cell.as_in_paper,
    }


def sections(cells: Sequence[Cell]) -> Iterator[Section]:
    """Table 1 for each learner, then Table 2 if there is anything to compare."""
    for learner in dict.fromkeys(cell.learner for cell in cells):
        own = [cell for cell in cells if cell.learner == learner]
        rows: dict[str, dict[str, str]] = defaultdict(dict)
        for cell in own:
            rows[cell.dataset] |= {"data": cell.dataset, "m": str(_record(cell)["m"])}
            rows[cell.dataset][_column(cell.strategy, cell.ties)] = _figure(cell)
        header = list(rows[own[0].dataset])
        beside = "" if own[0].paper is None else " (the paper's in brackets)"
        title = f"Table 1, {TITLES[learner]}: position error{beside}"
        yield Section(title, header, [[row[name] for name in header] for row in rows.values()])
    table2 = [
        [
            TITLES[c.learner],
            f"{c.strategy.upper()} against {_column(c.rival, c.rival_ties)}",
            f"{c.wins}/{c.losses}",
            str(c.draws),
            *(_probability(float(p)) for p in sign_test(c.wins, c.losses)),
            "" if c.paper is None else "/".join(map(str, c.paper)),
        ]
        for c in contests(cells)
    ]
    if table2:
        header = [
            "learner",
            "contest",
            "wins/losses",
            "draws",
            "p one-sided",
            "p two-sided",
            "paper",
        ]
        yield Section("Table 2: wins and losses, with the exact sign test", header, table2)


def notes(cells: Sequence[Cell]) -> Iterator[str]:
    """What a reader of the tables must know."""
    marked = [cell for cell in cells if not cell.as_in_paper]
    if others := sorted({cell.plan.protocol for cell in marked if not cell.reordered}):
        yield f"{OTHER_PROTOCOL} {', '.join(others)} instead of the paper's protocol."
    if any(cell.reordered for cell in cells):
        yield f"{OTHER_PROTOCOL} letter has other test rows than the paper's: its order differs."
    if sampled := sum(bool(cell.result.sampled_rows) for cell in cells):
        yield (
            f"In {sampled} of the cells some ties were settled by seeded coins instead of being "
            "averaged; JSON and CSV give sampled_rows."
        )


def against_paper(cells: Sequence[Cell]) -> dict[str, dict[str, list[tuple[float, float]]]]:
    """For each learner and column, the pairs (the paper's figure, ours)."""
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for cell in cells:
        if cell.paper is not None:
            series = panels.setdefault(TITLES[cell.learner], defaultdict(list))
            series[_column(cell.strategy, cell.ties)].append((cell.paper, cell.error))
    return panels


def _column(strategy: str, ties: str) -> str:
    return f"{strategy.upper()}, {ties}" if strategy == "pr" or ties != "coin" else strategy.upper()


def _probability(p: float) -> str:
    return f"{p:.4f}" if p >= 0.00005 else "under 0.0001"


def _figure(cell: Cell) -> str:
    mark = "" if cell.as_in_paper else OTHER_PROTOCOL
    ours = f"{cell.error:.{DECIMALS}f}{mark}"
    return ours if cell.paper is None else f"{ours} ({cell.paper:.{DECIMALS}f})"
