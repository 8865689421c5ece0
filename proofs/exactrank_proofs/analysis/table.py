"""A named loss or a user's own, worked out for every pair of rankings."""

import hashlib
import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real

from exactrank import Ranking
from exactrank.errors import ExactrankError, InvalidInputError, LimitError, require_within, shown
from exactrank.numerals import format_number
from exactrank.scalar import exact, whole
from exactrank_proofs import checker
from exactrank_proofs.certificates import Table
from exactrank_proofs.families import rankings
from exactrank_proofs.losses import NAMED_LOSSES, Loss, loss_name

MAX_DIGITS = 100


@dataclass(frozen=True)
class LossTable:
    """`rows[s][t] / unit` is the loss of predicting s if t is true, as indices of `rankings`."""

    m: int
    function: Loss
    rows: list[list[int]]
    unit: int
    stated: str | Table  # how a certificate gives the loss


def size(m: int, most: int, purpose: str) -> int:
    """The number of labels, if it is from 1 to `most`."""
    if (m := whole(m, "m")) < 1:
        raise InvalidInputError(f"m is {shown(m)}, and there must be at least one label")
    require_within(m, most, f"labels for {purpose}")
    return m


def tabulate(loss: str | Loss, m: int) -> LossTable:
    """Call the loss on every pair, and put its values over their common denominator."""
    name = loss_name(loss) if isinstance(loss, str) else None
    function = NAMED_LOSSES[loss_name(loss)] if isinstance(loss, str) else loss
    values = [[_value(function, s, t) for t in rankings(m)] for s in rankings(m)]
    what, unit = "digits in the values of the loss, over their common denominator", 1
    for denominator in {x.denominator for row in values for x in row}:
        unit = math.lcm(unit, denominator)
        require_within(_digits(unit), MAX_DIGITS, what)
    rows = [[x.numerator * (unit // x.denominator) for x in row] for row in values]
    require_within(_digits(max(abs(x) for row in rows for x in row)), MAX_DIGITS, what)
    return LossTable(
        m, function, rows, unit, name if name in checker.LOSSES else _table_to_json(values)
    )


def _value(loss: Loss, predicted: Ranking[int], true: Ranking[int]) -> Fraction:
    try:
        value: object = loss(predicted, true)
        if isinstance(value, Real) and not isinstance(value, Rational):
            raise InvalidInputError(
                f"its value is the float {value}. Compute it in ints and Fractions from the start: "
                "a float is already rounded, and converting it would let the rounding decide. "
                "If the formula has an irrational constant, round only that constant"
            )
        return exact(value, "its value")
    except Exception as error:  # the user's code may raise anything
        raise failure(f"the loss fails on predicted {predicted} and true {true}", error) from error


def failure(what: str, error: Exception) -> InvalidInputError:
    """An error in a user's function, with the input that caused it."""
    cause = error if isinstance(error, ExactrankError) else f"{type(error).__name__}: {error}"
    return InvalidInputError(f"{what}: {cause}")


def _digits(integer: int) -> int:
    return math.ceil(math.log10(integer + 1))


def _table_to_json(values: list[list[Fraction]]) -> Table:
    table = [list(map(format_number, row)) for row in values]
    text = " ".join(entry for row in table for entry in row)
    return {"sha256": hashlib.sha256(text.encode()).hexdigest(), "table": table}


def confirm(holds: bool) -> None:
    """Withhold an answer that a second way of working does not bear out."""
    if not holds:
        raise ExactrankError(
            "the answer failed its re-check, so none is given; "
            "does the loss return the same value each time for the same two rankings?"
        )


def confirm_certificate(certificate: object) -> None:
    """Withhold an answer whose certificate the independent checker does not accept."""
    try:
        checker.check_certificate(certificate)
    except checker.Unreadable as error:
        raise LimitError(f"the answer's certificate cannot be checked: {error}") from error
    except checker.Invalid:
        confirm(False)
