"""Give the most that an aggregator can lose, over all distributions of the rankings of m labels.

The ratio is its risk over the least, and the regret is its risk less the least, at the worst of its
tied answers. For weighted-voting, copeland and kemeny both are exact, and have a certificate. For
other aggregators a search gives lower bounds. Leave out the loss, or both, to get a table.
"""

import argparse
import math
from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import product
from pathlib import Path

from exactrank.cli.options import add_json, at_least, load_function, source_files, users_code
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import check_output, write_file
from exactrank.losses import RANKING_LOSSES
from exactrank.numerals import format_number
from exactrank.plots import check_plot, drawable, figure
from exactrank.profiles import method_name
from exactrank_proofs import NAMED_LOSSES, Witness, WorstCase, worst_case
from exactrank_proofs.analysis.worst_case import (
    AGGREGATORS,
    MAX_LABELS,
    RULES,
    exact_rule,
    format_value,
)
from exactrank_proofs.certificates import certificate_text, distribution_to_json
from exactrank_proofs.families import describe

EXAMPLE = """exactrank worst-case copeland kendall --m 4 --certificate copeland.json
exactrank worst-case my_module:my_rule my_module:my_loss --m 3
exactrank worst-case --m 4 --plot worst.png"""

LEGEND = "* is approached but not attained. ≥ is a lower bound, from a search."

Table = dict[tuple[str, str], WorstCase]  # by aggregator and loss


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "aggregator",
        nargs="?",
        metavar="AGGREGATOR",
        help="module:function, where the function takes a Relation and returns its best Rankings; "
        f"or one of {', '.join(AGGREGATORS)}",
    )
    parser.add_argument(
        "loss",
        nargs="?",
        metavar="LOSS",
        help=f"module:function, as for decide; or one of {', '.join(NAMED_LOSSES)}",
    )
    most = ", ".join(f"{m} for {name}" for name, (_, m) in RULES.items() if m < MAX_LABELS)
    parser.add_argument(
        "--m",
        type=at_least(1),
        required=True,
        help=f"the number of labels, up to {MAX_LABELS} ({most})",
    )
    parser.add_argument(
        "--max-voters", type=at_least(1), metavar="N", help="search profiles of up to N voters"
    )
    parser.add_argument("--certificate", metavar="FILE", help="write an exact answer's certificate")
    parser.add_argument(
        "--plot", metavar="FILE", help="draw the table of aggregators against losses"
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    names = [name for name in (arguments.aggregator, arguments.loss) if name is not None]
    with users_code(*names):
        rules = [_name(name, AGGREGATORS) for name in names[:1]] or _exact_rules(arguments.m)
        losses = [_name(name, NAMED_LOSSES) for name in names[1:]] or list(RANKING_LOSSES)
        inputs, asked = source_files(*names), list(product(rules, losses))
        if arguments.certificate is not None:
            check_output(arguments.certificate, inputs)
            if len(names) < 2 or not exact_rule(load_function(rules[0])):
                raise InvalidInputError(
                    f"--certificate needs a loss and one of {', '.join(RULES)}; "
                    "a search gives only a lower bound, and has no certificate"
                )
        if arguments.plot is not None:
            check_plot(arguments.plot, inputs)
            if Path(arguments.plot).resolve() == Path(arguments.certificate or "").resolve():
                raise InvalidInputError("--plot and --certificate name the same file")
            rules, losses = [*_exact_rules(arguments.m), *rules], [*RANKING_LOSSES, *losses]
        cells = list(dict.fromkeys(product(rules, losses)))
        # What was asked for comes first, so that it is refused at once if it must be.
        found = _solve(list(dict.fromkeys([*asked, *cells])), arguments)
    if arguments.certificate and (certificate := found[asked[0]].certificate):
        write_file(arguments.certificate, certificate_text(certificate), inputs)
    if arguments.plot:
        _plot({cell: found[cell] for cell in cells}, arguments.m, arguments.plot)
    if arguments.json:
        rows = [_document(*cell, found[cell]) for cell in asked]
        print_json(rows[0] if len(names) == 2 else {"m": arguments.m, "worst_cases": rows})
    elif len(names) == 2:
        _print(*asked[0], found[asked[0]])
    else:
        _print_table({cell: found[cell] for cell in asked})
    return 0


def _name(given: str, known: Collection[str]) -> str:
    """The usual form of a known name. A user's function is loaded now, to fail early."""
    load_function(given)
    plain = method_name(given).replace("-", "_")
    return next((name for name in known if name.replace("-", "_") == plain), given)


def _exact_rules(m: int) -> list[str]:
    return [name for name, (_, most) in RULES.items() if min(m, MAX_LABELS) <= most]


def _solve(cells: list[tuple[str, str]], arguments: argparse.Namespace) -> Table:
    found = {}
    for aggregator, loss in cells:
        with progress(f"{aggregator} under {loss}") as report:
            found[aggregator, loss] = worst_case(
                load_function(aggregator),
                load_function(loss),
                arguments.m,
                max_voters=arguments.max_voters,
                progress=report,
            )
    return found


def _document(aggregator: str, loss: str, found: WorstCase) -> dict[str, object]:
    def to_json(witness: Witness) -> dict[str, object]:
        return {
            "distribution": distribution_to_json(witness.distribution),
            "answer": witness.answer.order,
            "risk": format_number(witness.risk),
            "optimum": witness.optimum.order,
            "least": format_number(witness.least),
            "attained": witness.attained,
            "towards": witness.towards and distribution_to_json(witness.towards),
        }

    return {
        "aggregator": aggregator,
        "loss": loss,
        "m": found.m,
        "ratio": format_value(found.ratio),
        "regret": format_number(found.regret),
        "exact": found.exact,
        "attained": found.witness.attained if found.exact else None,
        "max_voters": found.max_voters,
        "witness": to_json(found.witness),
        "regret_witness": to_json(found.regret_witness),
    }


def _measures(found: WorstCase) -> dict[str, tuple[Fraction | float | None, Witness]]:
    return {"ratio": (found.ratio, found.witness), "regret": (found.regret, found.regret_witness)}


def _is_a_bound(found: WorstCase, value: Fraction | float) -> bool:
    return not found.exact and value < math.inf


def _print(aggregator: str, loss: str, found: WorstCase) -> None:
    how = "exact" if found.exact else f"lower bounds, from up to {found.max_voters} voters"
    print_line(f"{aggregator} under {loss} at m = {found.m}: {how}")
    for measure, (value, witness) in _measures(found).items():
        print_line()
        if value is None:
            print_line("There is no ratio, since the loss can be negative.")
            continue
        if _is_a_bound(found, value):
            print_line(f"The worst {measure} is at least {format_value(value)}.")
        else:
            reach = "attained" if witness.attained else "approached but not attained"
            print_line(f"The worst {measure} is {format_value(value)}, {reach}.")
        print_line(f"For {describe(witness.distribution)},")
        print_line(
            f"the answer {witness.answer} has the risk {format_number(witness.risk)}, "
            f"and {witness.optimum} has {format_number(witness.least)}."
        )
        if witness.towards:
            print_line(f"That answer needs a share, however small, of {describe(witness.towards)}.")


def _cell(found: WorstCase, measure: str, width: float = math.inf) -> str:
    """A value with its marks. One that is longer than `width` is rounded, and says so."""
    value, witness = _measures(found)[measure]
    if value is None:
        return "none"
    sign, star = "≥ " if _is_a_bound(found, value) else "", "" if witness.attained else "*"
    text = str(format_value(value))
    return f"{sign}{text if len(text) <= width else f'≈{float(value):.3g}'}{star}"


def _axes(table: Table) -> Iterator[list[str]]:
    """The aggregators, and the losses."""
    return (list(dict.fromkeys(names)) for names in zip(*table, strict=True))


def _print_table(table: Table) -> None:
    rules, losses = _axes(table)
    rows = [
        [rule, measure, *(_cell(table[rule, loss], measure) for loss in losses)]
        for rule, measure in product(rules, ("ratio", "regret"))
    ]
    print_table(["aggregator", "worst", *losses], rows, right=losses)
    print_line()
    print_line(LEGEND)


def _plot(table: Table, m: int, path: str) -> None:
    rules, losses = _axes(table)
    ratios = [[table[rule, loss].ratio or 1 for loss in losses] for rule in rules]
    # The shade goes by the logarithm of the ratio, and infinity is darker than any number.
    logs = [[math.log(x) if x < 10**300 else math.inf for x in row] for row in ratios]
    top = 1.2 * max([1, *(x for row in logs for x in row if x < math.inf)])
    with figure(path, 2.5 + 1.15 * len(losses), 1.8 + 0.7 * len(rules)) as drawing:
        axes = drawing.subplots()
        shades = [[min(x / top, 1) for x in row] for row in logs]
        axes.imshow(shades, cmap="Oranges", vmin=0, vmax=1.4, aspect="auto")
        for (i, rule), (j, loss) in product(enumerate(rules), enumerate(losses)):
            ratio, regret = (_cell(table[rule, loss], x, width=7) for x in ("ratio", "regret"))
            axes.text(j, i - 0.12, ratio, ha="center", va="center", size="large", weight="bold")
            axes.text(j, i + 0.22, regret, ha="center", va="center", size="small")
        (columns, fonts), (rows, more) = drawable(losses, path), drawable(rules, path)
        axes.set_xticks(range(len(losses)), columns, rotation=20, ha="right", family=fonts)
        axes.set_yticks(range(len(rules)), rows, family=more)
        axes.set(title=f"Worst ratio (bold) and worst regret, for {m} labels")
        axes.set(xlabel=LEGEND)
