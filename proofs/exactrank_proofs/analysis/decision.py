"""Can pairwise probabilities minimise this loss? HF section 8 asks; `decide` answers for one m."""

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
from exactrank.errors import ExactrankError, InvalidInputError, Reading
from exactrank.numerals import format_number
from exactrank.ranking import L, natural_order
from exactrank.scalar import whole
from exactrank_proofs.analysis.characterisation import (
    Minimizable,
    NotMinimizable,
    characterise,
    rounding_could_explain,
    weights_of,
)
from exactrank_proofs.analysis.table import LossTable, confirm, confirm_certificate, size, tabulate
from exactrank_proofs.certificates import (
    Body,
    Case,
    Certificate,
    distribution_to_json,
    envelope,
    witness_to_json,
)
from exactrank_proofs.families import rankings, sampled_distributions
from exactrank_proofs.losses import Loss

MAX_DECIDED_LABELS = 6
MAX_WORK = 50_000_000
ROUNDING = (
    "the answer rests on differences between values of the loss that are as small as rounding "
    "errors. Compute the loss in ints and Fractions from the start, with no float and no round(); "
    "if it already is, say so with exact=True"
)

Formula: TypeAlias = tuple[Fraction, ...]  # a constant, then a weight for each pair of positions


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Whether pairwise probabilities can minimise a loss over m labels: True, False or None.

    After "yes", `aggregate` minimises it. If the loss is a `constant` plus `weights[i, j]` for each
    discordant pair at the predicted positions i < j, those are given too. After "no", `witnesses`
    are two distributions with equal marginals and disjoint optima. Either has a `certificate`.
    As a truth value it is its answer, and one that is undecided raises.
    """

    m: int
    minimizable: bool | None
    constant: Fraction | None = None
    weights: Mapping[tuple[int, int], Fraction] | None = None
    witnesses: tuple[Distribution[Ranking[int]], Distribution[Ranking[int]]] | None = None
    certificate: Certificate | None = field(default=None, repr=False)
    _formulas: Mapping[Ranking[int], Formula] = field(default_factory=dict, repr=False)

    def __bool__(self) -> bool:
        if self.minimizable is None:
            raise ExactrankError("the loss is undecided, which is neither true nor false")
        return self.minimizable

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


def decide(loss: str | Loss, m: int, *, max_work: int = MAX_WORK, exact: bool = False) -> Decision:
    """Decide whether some function of the pairwise probabilities always minimises a loss's risk.

    `loss` is a name, or a function of `(predicted, true)` rankings of the labels 0, ..., m - 1 that
    returns an int or a Fraction. Brute force and the independent checker confirm each answer. Only
    a loss that depends on the labels' names can be left undecided, when it needs linear programs of
    more than about `max_work` steps.

    Almost any rounding turns a "yes" into a "no". So a "no" that rounding could explain is refused,
    unless `exact` says that the loss's values were never rounded.
    """
    table = tabulate(loss, m := size(m, MAX_DECIDED_LABELS, "deciding a loss"))
    answer = characterise(table.rows, m, whole(max_work, "max_work"))
    if answer is None:
        return Decision(m=m, minimizable=None)
    if isinstance(answer, Minimizable):
        decision = _yes(answer, table)
        for p in sampled_distributions(m):
            found = set(decision.aggregate(marginals(p)))
            best = set(risk_minimizers(p, table.function))
            confirm(found <= best if answer.mixtures else found == best)
    else:
        decision = _no(answer, table)
        if not (exact or isinstance(loss, str)) and rounding_could_explain(answer, table):
            confirm_certificate(decision.certificate)
            raise InvalidInputError(ROUNDING, [Reading(("--exact",), "no value was rounded")])
    confirm_certificate(decision.certificate)
    return decision


def _yes(answer: Minimizable, table: LossTable) -> Decision:
    m, unit = table.m, table.unit
    formulas: dict[Ranking[int], Formula] = {}
    cases = []
    for s, predicted in enumerate(rankings(m)):
        case: Case = {"order": list(predicted.order)}
        if s in answer.mixtures:
            mixture = Distribution({rankings(m)[a]: x for a, x in answer.mixtures[s].items()})
            case["mixture"] = distribution_to_json(mixture)
        else:
            row = list(map(sub, table.rows[s], answer.offsets))
            formulas[predicted] = tuple(Fraction(x, unit) for x in (row[s], *weights_of(row, s, m)))
            case["constant"], *case["weights"] = map(format_number, formulas[predicted])
        cases.append(case)
    offsets = [format_number(Fraction(x, unit)) for x in answer.offsets]
    (constant, *weights), *others = set(formulas.values())
    shared = not (others or answer.mixtures or any(answer.offsets))
    positions = combinations(range(1, m + 1), 2)
    body: Body = {"loss": table.stated, "offsets": offsets, "cases": cases}
    return Decision(
        m=m,
        minimizable=True,
        constant=constant if shared else None,
        weights=dict(zip(positions, weights, strict=True)) if shared else None,
        certificate=envelope("minimizable", m, body),
        _formulas=formulas,
    )


def _no(answer: NotMinimizable, table: LossTable) -> Decision:
    m, loss = table.m, table.function
    p, q = (
        Distribution.from_weights(
            (tau, x) for tau, x in zip(rankings(m), weights, strict=True) if x
        )
        for weights in (answer.first, answer.second)
    )
    optima = [risk_minimizers(side, loss) for side in (p, q)]
    confirm(marginals(p) == marginals(q) and set(optima[0]).isdisjoint(optima[1]))
    witnesses = [
        witness_to_json(side, best, expected_loss(side, loss, best.first()))
        for side, best in zip((p, q), optima, strict=True)
    ]
    certificate = envelope("not-minimizable", m, {"loss": table.stated, "witnesses": witnesses})
    return Decision(m=m, minimizable=False, witnesses=(p, q), certificate=certificate)
