"""Can pairwise probabilities minimise this loss? HF section 8 asks; `decide` answers for one m."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from operator import sub
from typing import TypeAlias

from exactrank import (
    Distribution,
    Optima,
    Ranking,
    Relation,
    expected_loss,
    marginals,
    risk_minimizers,
)
from exactrank.errors import ExactrankError, InvalidInputError, LimitError, require_within
from exactrank.numerals import spell_number
from exactrank.ranking import L, natural_order
from exactrank.scalar import exact, whole
from exactrank_proofs import checker
from exactrank_proofs.certificates import (
    Case,
    Certificate,
    Table,
    envelope,
    spell_distribution,
    spell_witness,
)
from exactrank_proofs.decide.characterisation import (
    Minimizable,
    NotMinimizable,
    characterise,
    weights_of,
)
from exactrank_proofs.families import rankings, sampled_distributions
from exactrank_proofs.losses import NAMED_LOSSES, Loss, loss_name

MAX_LABELS = 6
MAX_DIGITS = 100
MAX_WORK = 50_000_000

Formula: TypeAlias = tuple[Fraction, ...]  # a constant, then a weight for each pair of positions


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Whether pairwise probabilities can minimise a loss over m labels: True, False or None.

    After "yes", `aggregate` minimises it. If the loss is a `constant` plus `weights[i, j]` for each
    discordant pair at the predicted positions i < j, those are given too. After "no", `witnesses`
    are two distributions with equal marginals and disjoint optima. Either has a `certificate`.
    """

    m: int
    minimizable: bool | None
    constant: Fraction | None = None
    weights: Mapping[tuple[int, int], Fraction] | None = None
    witnesses: tuple[Distribution[Ranking[int]], Distribution[Ranking[int]]] | None = None
    certificate: Certificate | None = field(default=None, repr=False)
    _formulas: Mapping[Ranking[int], Formula] = field(default_factory=dict, repr=False)

    def aggregate(self, relation: Relation[L, Fraction]) -> Optima[L]:
        """The rankings of least risk under any distribution that has these marginals.

        A loss without `weights` needs the labels 0, ..., m - 1. For it, a ranking that is never
        the only optimum may be left out: the marginals need not tell when it ties.
        """
        if not self.minimizable:
            raise InvalidInputError("there is an aggregator only where the answer is yes")
        labels = self._labels_of(relation)
        risks = {}
        for predicted, (constant, *weights) in self._formulas.items():
            order = tuple(labels[a] for a in predicted.order)
            terms = zip(weights, combinations(order, 2), strict=True)
            risks[order] = constant + sum(w * relation[b, a] for w, (a, b) in terms)
        least = min(risks.values())
        best = (Ranking.from_order(order) for order in risks if risks[order] == least)
        return Optima.from_rankings(best, labels=labels)

    def _labels_of(self, relation: Relation[L, Fraction]) -> Sequence[L]:
        if len(relation.labels) != self.m:
            raise InvalidInputError(
                f"the loss was decided for {self.m} labels, and the relation has "
                f"{len(relation.labels)}"
            )
        if self.weights is not None:
            return relation.labels
        if set(relation.labels) != set(range(self.m)):
            raise InvalidInputError(
                f"this loss depends on the labels' names, which must be 0 to {self.m - 1}"
            )
        return natural_order(relation.labels)


def decide(loss: str | Loss, m: int, *, max_work: int = MAX_WORK) -> Decision:
    """Decide whether some function of the pairwise probabilities always minimises a loss's risk.

    `loss` is a name, or a function of `(predicted, true)` rankings of the labels 0, ..., m - 1 that
    returns an int or a Fraction. Brute force and the independent checker confirm each answer. Only
    a loss that depends on the labels' names can be left undecided, when it needs linear programs of
    more than about `max_work` steps.
    """
    if (m := whole(m, "m")) < 1:
        raise InvalidInputError(f"m is {m}, and there must be at least one label")
    require_within(m, MAX_LABELS, "labels for deciding a loss")
    function = NAMED_LOSSES[loss_name(loss)] if isinstance(loss, str) else loss
    values = [[_value(function, s, t) for t in rankings(m)] for s in rankings(m)]
    table, unit = _in_integers(values)
    answer = characterise(table, m, whole(max_work, "max_work"))
    if answer is None:
        return Decision(m=m, minimizable=None)
    stated = loss_name(loss) if isinstance(loss, str) else _spell_table(values)
    if isinstance(answer, Minimizable):
        decision = _yes(answer, table, unit, m, stated)
        for p in sampled_distributions(m):
            found, best = set(decision.aggregate(marginals(p))), set(risk_minimizers(p, function))
            _confirm(found <= best if answer.mixtures else found == best)
    else:
        decision = _no(answer, function, m, stated)
    try:
        checker.check_certificate(decision.certificate)
    except checker.Unreadable as error:
        raise LimitError(f"the answer's certificate cannot be checked: {error}") from error
    except checker.Invalid:
        _confirm(False)
    return decision


def _confirm(holds: bool) -> None:
    if not holds:
        raise ExactrankError(
            "the answer failed its re-check, so none is given; "
            "does the loss return the same value each time for the same two rankings?"
        )


def _value(loss: Loss, predicted: Ranking[int], true: Ranking[int]) -> Fraction:
    try:
        return exact(loss(predicted, true), "its value")
    except Exception as error:  # the user's code may raise anything
        cause = error if isinstance(error, ExactrankError) else f"{type(error).__name__}: {error}"
        raise InvalidInputError(
            f"the loss fails on predicted {predicted} and true {true}: {cause}"
        ) from error


def _in_integers(values: list[list[Fraction]]) -> tuple[list[list[int]], int]:
    """The values times their common denominator, and that denominator."""
    what, unit = "digits in the values of the loss, over their common denominator", 1
    for denominator in {x.denominator for row in values for x in row}:
        unit = math.lcm(unit, denominator)
        require_within(_digits(unit), MAX_DIGITS, what)
    table = [[x.numerator * (unit // x.denominator) for x in row] for row in values]
    require_within(_digits(max(abs(x) for row in table for x in row)), MAX_DIGITS, what)
    return table, unit


def _digits(integer: int) -> int:
    return math.ceil(math.log10(integer + 1))


def _spell_table(values: list[list[Fraction]]) -> Table:
    table = [list(map(spell_number, row)) for row in values]
    text = " ".join(entry for row in table for entry in row)
    return {"sha256": hashlib.sha256(text.encode()).hexdigest(), "table": table}


def _yes(
    answer: Minimizable, table: list[list[int]], unit: int, m: int, stated: str | Table
) -> Decision:
    formulas: dict[Ranking[int], Formula] = {}
    cases = []
    for s, predicted in enumerate(rankings(m)):
        case: Case = {"order": list(predicted.order)}
        if s in answer.mixtures:
            mixture = Distribution({rankings(m)[a]: x for a, x in answer.mixtures[s].items()})
            case["mixture"] = spell_distribution(mixture)
        else:
            row = list(map(sub, table[s], answer.offsets))
            formulas[predicted] = tuple(Fraction(x, unit) for x in (row[s], *weights_of(row, s, m)))
            case["constant"], *case["weights"] = map(spell_number, formulas[predicted])
        cases.append(case)
    offsets = [spell_number(Fraction(x, unit)) for x in answer.offsets]
    (constant, *weights), *others = set(formulas.values())
    shared = not (others or answer.mixtures or any(answer.offsets))
    positions = combinations(range(1, m + 1), 2)
    return Decision(
        m=m,
        minimizable=True,
        constant=constant if shared else None,
        weights=dict(zip(positions, weights, strict=True)) if shared else None,
        certificate=envelope(
            "minimizable", m, {"loss": stated, "offsets": offsets, "cases": cases}
        ),
        _formulas=formulas,
    )


def _no(answer: NotMinimizable, loss: Loss, m: int, stated: str | Table) -> Decision:
    p, q = (
        Distribution.from_weights(
            (tau, x) for tau, x in zip(rankings(m), weights, strict=True) if x
        )
        for weights in (answer.first, answer.second)
    )
    optima = [risk_minimizers(side, loss) for side in (p, q)]
    _confirm(marginals(p) == marginals(q) and set(optima[0]).isdisjoint(optima[1]))
    witnesses = [
        spell_witness(side, best, expected_loss(side, loss, best.first()))
        for side, best in zip((p, q), optima, strict=True)
    ]
    certificate = envelope("not-minimizable", m, {"loss": stated, "witnesses": witnesses})
    return Decision(m=m, minimizable=False, witnesses=(p, q), certificate=certificate)
