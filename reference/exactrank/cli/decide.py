"""Decide whether pairwise probabilities suffice to minimise a loss's risk, for m labels.

"Yes" comes with weights, and "no" with two distributions that have the same pairwise probabilities
and no optimum in common. The labels are 0, ..., m - 1. Either answer has exit status 0.
It is 1 if the loss is undecided and an older file stands where --certificate would write.
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from exactrank.cli.options import add_json, at_least, load_function, source_files, users_code
from exactrank.cli.output import print_json, print_line, print_table
from exactrank.formats.writing import check_output, write_file
from exactrank.numerals import format_number
from exactrank_proofs import Decision, decide
from exactrank_proofs.analysis.decision import MAX_LABELS, MAX_WORK
from exactrank_proofs.certificates import certificate_text
from exactrank_proofs.losses import NAMED_LOSSES

EXAMPLE = """exactrank decide ulam --m 4
exactrank decide my_module:my_loss --m 4 --certificate my-loss.json"""

OPTIMA_SHOWN = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "loss",
        metavar="LOSS",
        help="module:function, where the function takes the Rankings (predicted, true) and returns "
        f"an int or a Fraction; or one of {', '.join(NAMED_LOSSES)}",
    )
    parser.add_argument(
        "--m", type=at_least(1), required=True, help=f"the number of labels, up to {MAX_LABELS}"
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


def run(arguments: argparse.Namespace) -> int:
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
        print_json({"loss": arguments.loss, **_document(decision)})
    else:
        _print(decision, f"{arguments.loss} at m = {decision.m}")
    return int(stale)


def _document(decision: Decision) -> dict[str, Any]:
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


def _print(decision: Decision, subject: str) -> None:
    document = _document(decision)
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
