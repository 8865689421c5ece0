"""HF section 5: risk, which is expected loss, and the rankings that minimise it."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from itertools import combinations

from exactrank import checks
from exactrank.distribution import Distribution, T, ranked_labels, require_distribution
from exactrank.errors import require_within
from exactrank.optima import Optima, argmin
from exactrank.ranking import MAX_ENUMERATED_LABELS, L, Ranking
from exactrank.relation import Relation, labels_of, relation_of
from exactrank.scalar import Exact, S, exact, total
from exactrank.spec.ranking_losses import footrule, hamming

__all__ = ["expected_loss", "marginals", "risk_minimizers", "mean_over_ties"]
__all__ += ["kendall_risk", "kemeny", "footrule_median", "hamming_median"]

MAX_EVALUATIONS = 5_000_000


def expected_loss(
    distribution: Distribution[T, S],
    loss: Callable[[Ranking[L], T], Exact | S],
    predicted: Ranking[L],
) -> S:
    """The risk of `predicted`, HF (14): the sum over the outcomes y of P(y) · loss(predicted, y).

    P is the `distribution`. Its outcomes are whatever the `loss` takes second: rankings, labels or
    sets of labels.
    """
    require_distribution(distribution)
    terms: list[S] = [p * checks.loss_value(loss(predicted, y)) for y, p in distribution.items()]
    return total(terms)


def marginals(distribution: Distribution[Ranking[L], S]) -> Relation[L, S]:
    """The true relation, HF (15) and (24): R(a, b) is the probability that a precedes b.

    The `distribution` is over rankings. The relation has their labels, sorted if they can be.
    """

    def before(a: L, b: L) -> S:
        return total(p for ranking, p in distribution.items() if ranking.prefers(a, b))

    return relation_of(ranked_labels(distribution), before)


def risk_minimizers(
    distribution: Distribution[T, Fraction],
    loss: Callable[[Ranking[L], T], Exact],
    *,
    labels: Iterable[L] | None = None,
    max_evaluations: int = MAX_EVALUATIONS,
) -> Optima[L]:
    """Every ranking of least risk, HF (16), found by trying all m! of them.

    The risk is the mean of `loss(ranking, outcome)` under the `distribution`. `labels` says what to
    rank where the outcomes are not rankings. The work is m! evaluations of the loss for each
    outcome, and more than `max_evaluations` are refused.
    """
    ranked = checks.labels_to_rank(distribution, labels, max_evaluations)
    return argmin(ranked, partial(expected_loss, distribution, loss), max_labels=len(ranked))


def mean_over_ties(
    optima: Optima[L],
    loss: Callable[[Ranking[L], T], Exact],
    true: T,
    *,
    max_evaluations: int = MAX_EVALUATIONS,
) -> Fraction:
    """The mean of `loss(ranking, true)` over the rankings of the `optima`.

    This is the expected loss if ties are broken at random. More than `max_evaluations` tied
    rankings are refused.
    """
    require_within(
        checks.count(optima), max_evaluations, "tied rankings to average", "max_evaluations"
    )
    losses = (exact(loss(ranking, true), "the value of the loss") for ranking in optima)
    return total(losses) / optima.count


def kendall_risk(relation: Relation[L, S], predicted: Ranking[L]) -> S:
    """The expected Kendall distance, HF (17): the sum of R(b, a) over all a predicted before b.

    R is the `relation`, on the labels of the ranking `predicted`. The printed last line of (17)
    has the pair the other way round.
    """
    checks.ranks_the_relation(predicted, relation)
    return total(relation[b, a] for a, b in combinations(predicted.order, 2))


def kemeny(
    relation: Relation[L, Fraction], *, max_labels: int = MAX_ENUMERATED_LABELS
) -> Optima[L]:
    """Kemeny's rule, HF Theorem 2: every ranking for which (17) is least under the `relation`.

    All m! rankings are tried, and more than `max_labels` labels are refused.
    """
    return argmin(labels_of(relation), partial(kendall_risk, relation), max_labels=max_labels)


def footrule_median(distribution: Distribution[Ranking[L], Fraction]) -> Optima[L]:
    """Every ranking of least footrule risk under a `distribution` over rankings (HF 5.2)."""
    return risk_minimizers(distribution, footrule)


def hamming_median(distribution: Distribution[Ranking[L], Fraction]) -> Optima[L]:
    """Every ranking of least Hamming risk under a `distribution` over rankings (HF 5.2)."""
    return risk_minimizers(distribution, hamming)
