"""The commands that analyse a loss: `decide` and `worst-case`."""

import argparse
import math
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path
from typing import Any

from exactrank.cli.options import add_json, at_least, load_function, source_files, users_code
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import check_output, write_file
from exactrank.losses import RANKING_LOSSES
from exactrank.numerals import format_number
from exactrank.plots import check_plot, drawable, figure
from exactrank.profiles import method_name
from exactrank_proofs import NAMED_LOSSES, Decision, Witness, WorstCase, decide, worst_case
from exactrank_proofs.analysis.decision import MAX_DECIDED_LABELS, MAX_WORK
from exactrank_proofs.analysis.worst_case import (
    AGGREGATORS,
    MAX_LABELS,
    RULES,
    exact_rule,
    format_value,
)
from exactrank_proofs.certificates import certificate_text, distribution_to_json
from exactrank_proofs.families import describe

OPTIMA_SHOWN = 8


def add_decide(parser: argparse.ArgumentParser) -> None:
    """Decide whether pairwise probabilities suffice to minimise a loss's risk, for m labels.

    "Yes" comes with weights, and "no" with two distributions that have the same pairwise
    probabilities and no optimum in common. The labels are 0, ..., m - 1. Either answer has exit
    status 0. It is 1 if the loss is undecided and an older file stands where --certificate
    would write.

    example:
      exactrank decide ulam --m 4
      exactrank decide my_module:my_loss --m 4 --certificate my-loss.json
    """
    parser.add_argument(
        "loss",
        metavar="LOSS",
        help="module:function, where the function takes the Rankings (predicted, true) and returns "
        f"an int or a Fraction; or one of {', '.join(NAMED_LOSSES)}",
    )
    parser.add_argument(
        "--m",
        type=at_least(1),
        required=True,
        help=f"the number of labels, up to {MAX_DECIDED_LABELS}",
    )
    parser.add_argument("--certificate", metavar="FILE", help="write the answer's certificate")
    parser.add_argument(
        "--max-work",
        type=at_least(0),
        default=MAX_WORK,
        metavar="N",
        help="answer 'undecided' past about N steps of linear programming, which only a loss that "
        f"depends on the labels' names can need (default {MAX_WORK})",
    )
    parser.add_argument(
        "--exact",
        action="store_true",
        help="the loss's values were never rounded, so even tiny differences between them count",
    )
    add_json(parser)


def run_decide(arguments: argparse.Namespace) -> int:
    with users_code(arguments.loss):
        loss, inputs = load_function(arguments.loss), source_files(arguments.loss)
        if arguments.certificate is not None:
            check_output(arguments.certificate, inputs)
        decision = decide(loss, arguments.m, max_work=arguments.max_work, exact=arguments.exact)
    stale = False
    if arguments.certificate and decision.certificate:
        write_file(arguments.certificate, certificate_text(decision.certificate), inputs)
    elif arguments.certificate:
        stale = Path(arguments.certificate).is_file()
        older = f"; {arguments.certificate} is an older file, and not this run's" if stale else ""
        warnings.warn(f"the loss is undecided, so no certificate is written{older}", stacklevel=1)
    if arguments.json:
        print_json({"loss": arguments.loss, **_decision_json(decision)})
    else:
        _print_decision(decision, f"{arguments.loss} at m = {decision.m}")
    return int(stale)


def _decision_json(decision: Decision) -> dict[str, Any]:
    weights = [
        {"positions": positions, "weight": format_number(weight)}
        for positions, weight in (decision.weights or {}).items()
    ]
    return {
        "m": decision.m,
        "minimizable": decision.minimizable,
        "constant": None if decision.constant is None else format_number(decision.constant),
        "weights": None if decision.weights is None else weights,
        "witnesses": decision.certificate.get("witnesses") if decision.certificate else None,
    }


def _print_decision(decision: Decision, subject: str) -> None:
    document = _decision_json(decision)
    if decision.minimizable is None:
        print_line(f"undecided: {subject} needs more linear programming than --max-work allows.")
    elif not decision.minimizable:
        print_line(f"no: pairwise probabilities cannot minimise {subject}.")
        print_line("These two distributions have the same ones, and no optimum in common.")
        for witness in document["witnesses"]:
            _print_witness(witness, decision.m)
    else:
        print_line(f"yes: pairwise probabilities can minimise {subject}.")
        if decision.weights is None:
            print_line("Each prediction has weights of its own, which --certificate writes out.")
            return
        print_line(f"The loss is {document['constant']} plus a weight for each discordant pair:")
        print_line()
        rows = [("{}, {}".format(*w["positions"]), w["weight"]) for w in document["weights"]]
        print_table(["predicted positions", "weight"], rows, right=["weight"])


def _print_witness(witness: dict[str, Any], m: int) -> None:
    p = dict.fromkeys(map(_order, permutations(range(m))), "0")
    p |= {_order(entry["order"]): entry["probability"] for entry in witness["distribution"]}
    [(usual, _)] = Counter(p.values()).most_common(1)
    rows = [*(row for row in p.items() if row[1] != usual), ("each other", usual)]
    print_line()
    print_table(["true ranking", "probability"], rows, right=["probability"])
    optima = [_order(order) for order in witness["optima"][:OPTIMA_SHOWN]]
    more = len(witness["optima"]) - len(optima)
    listed = ", ".join(optima) + (f" and {more} more" if more else "")
    print_line(f"least risk {witness['risk']}, at {listed}")


def _order(labels: Sequence[int]) -> str:
    return ">".join(map(str, labels))


LEGEND = "* is approached but not attained. ≥ is a lower bound, from a search."

Table = dict[tuple[str, str], WorstCase]  # by aggregator and loss


def add_worst_case(parser: argparse.ArgumentParser) -> None:
    """Give the most that an aggregator can lose, over all distributions on m labels.

    The ratio is its risk over the least, and the regret is its risk less the least, at the
    worst of its tied answers. For weighted-voting, copeland and kemeny both are exact, and have
    a certificate. For other aggregators a search gives lower bounds. Leave out the loss, or
    both, to get a table.

    example:
      exactrank worst-case copeland kendall --m 4 --certificate copeland.json
      exactrank worst-case my_module:my_rule my_module:my_loss --m 3
      exactrank worst-case --m 4 --plot worst.png
    """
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


def run_worst_case(arguments: argparse.Namespace) -> int:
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
        rows = [_worst_case_json(*cell, found[cell]) for cell in asked]
        print_json(rows[0] if len(names) == 2 else {"m": arguments.m, "worst_cases": rows})
    elif len(names) == 2:
        _print_worst_case(*asked[0], found[asked[0]])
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


def _worst_case_json(aggregator: str, loss: str, found: WorstCase) -> dict[str, object]:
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


def _print_worst_case(aggregator: str, loss: str, found: WorstCase) -> None:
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
