"""Checks of arguments, kept apart so that the definitions in `spec` hold only mathematics.

Each returns what it checked in a plain form, or raises an error that names the cause.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from numbers import Rational, Real
from operator import eq, index
from typing import Any, Literal, Protocol, TypeAlias, cast, get_args

from exactrank.ballots import Ballot, Profile, Unranked
from exactrank.distribution import Distribution, T, ranked_labels, require_distribution
from exactrank.errors import InexactError, InvalidInputError, require_type, require_within, shown
from exactrank.optima import Optima
from exactrank.ranking import (
    L,
    Ranking,
    distinct_labels,
    is_keyed,
    require_ranking,
    require_same_labels,
    require_sequence,
)
from exactrank.relation import Relation, labels_of
from exactrank.scalar import Exact, S, exact, scalar, whole

MAX_LISTED_TIES = 50_000
MAX_TALLIED_LABELS = 1_000
MAX_EXPONENTIAL_GRADE = 2_000


class Array(Protocol):
    """A numpy array of one dimension."""

    def __len__(self) -> int: ...
    def tolist(self) -> Any: ...


Score: TypeAlias = Exact | float
Scores: TypeAlias = Sequence[Score] | Array
"""A score for each of the labels 0, 1, 2, ... They are only compared, so they may be floats."""
Relevance: TypeAlias = Sequence[int] | Array
"""A whole grade of 0 or more for each label, or a truth value. Above 0 is relevant."""
PositionTies: TypeAlias = Literal["average", "min", "max", "dense"]
Ties: TypeAlias = Literal["average", "best", "worst", "index", "group", "mean_rank"]
Gain: TypeAlias = Literal["linear", "exponential"]
Divisor: TypeAlias = Literal["relevant", "capped", "retrieved"]
Strength: TypeAlias = Literal["winning_votes", "margin"]
CountedOrders: TypeAlias = list[tuple[list[int], int]]


def two_or_more(m: int, measure: str) -> int:
    """m, for a measure that divides by m - 1."""
    if m < 2:
        raise InvalidInputError(f"{measure} is undefined for one label: it divides by m - 1")
    return m


def cutoff(k: int, m: int) -> int:
    """A number of first places, from 1 to m."""
    if not 1 <= whole(k, "k") <= m:
        raise InvalidInputError(f"k = {shown(k)} is outside 1..{m}")
    return int(k)


def common_size(outcomes: Distribution[tuple[Ranking[L], L], Fraction]) -> int:
    """The number of labels in each prediction of a distribution over (prediction, target)."""
    require_distribution(outcomes)
    for outcome in outcomes.outcomes:
        require_type(outcome, tuple, "each outcome", "give pairs (prediction, target)")
    sizes = {len(predicted) for predicted, _ in outcomes.outcomes}
    if len(sizes) > 1:
        raise InvalidInputError(f"the predictions have different sizes: {sorted(sizes)}")
    return sizes.pop()


def position_weights(weights: Sequence[Exact | S], m: int) -> list[S]:
    """m weights that do not decrease."""
    if isinstance(weights, Mapping | set | frozenset) or len(weights) != m:
        raise InvalidInputError(f"weights must be a sequence of {m}, one a position")
    w = [scalar(weight, f"the weight of position {i}") for i, weight in enumerate(weights, 1)]
    for i, (earlier, later) in enumerate(pairwise(w), start=1):
        if isinstance(earlier, Fraction) and isinstance(later, Fraction) and later < earlier:
            raise InvalidInputError(
                f"the weights decrease from {shown(earlier)} at position {i} "
                f"to {shown(later)} at {i + 1}"
            )
    return w


def costs(given: Mapping[L, Exact | S], labels: Iterable[L]) -> dict[L, S]:
    """A cost of 0 or more for each label."""
    if not isinstance(given, Mapping):
        raise InvalidInputError("costs must be a mapping from each label to its cost")
    require_same_labels(labels, given, "the ranking and the costs")
    checked = {label: scalar(cost, f"the cost of label {label!r}") for label, cost in given.items()}
    for label, cost in checked.items():
        if isinstance(cost, Fraction) and cost < 0:
            raise InvalidInputError(f"the cost of label {label!r} is negative: {shown(cost)}")
    return checked


def positive_costs(given: Mapping[L, Exact], labels: Iterable[L]) -> dict[L, Fraction]:
    """A cost above 0 for each label."""
    checked: dict[L, Fraction] = costs(given, labels)
    for label, cost in checked.items():
        if cost == 0:
            raise InvalidInputError(f"the cost of label {label!r} is 0, so p / c is undefined")
    return checked


def targets(given: Iterable[L], predicted: Ranking[L]) -> set[L]:
    """One or more labels of the ranking."""
    require_ranking(predicted, "the prediction")
    listed = list(given)
    found = {predicted.order[predicted.position(target) - 1] for target in listed}
    # True equals 1, so a mask would otherwise pass for the labels 0 and 1.
    is_mask = any(map(_is_boolean, listed)) and not any(map(_is_boolean, predicted.order))
    if is_mask or isinstance(given, Mapping):
        raise InvalidInputError("targets must list the target labels, not say of each if it is one")
    if not found:
        raise InvalidInputError("there are no targets; at least one is needed")
    return found


def _is_boolean(value: object) -> bool:
    return isinstance(value, bool) or getattr(value, "dtype", None) == "bool"


def loss_value(value: Exact | S) -> Exact | S:
    """What a loss returned, unless it is a float."""
    return value if type(value) is int else scalar(value, "the value of the loss")


def labels_to_rank(
    distribution: Distribution[T, Fraction], labels: Iterable[L] | None, max_evaluations: int
) -> tuple[L, ...]:
    """The labels, or else those of the outcomes, if all their rankings can be tried on each."""
    require_distribution(distribution)
    if labels is None:
        if not isinstance(distribution.outcomes[0], Ranking):
            raise InvalidInputError(
                "the outcomes are not rankings, so say what to rank: labels=..."
            )
        labels = ranked_labels(cast("Distribution[Ranking[L]]", distribution))
    names = distinct_labels(labels)
    require_within(
        math.factorial(min(len(names), 30)) * len(distribution.outcomes),  # 30! is past any limit
        max_evaluations,
        f"evaluations of the loss ({len(names)}! rankings for each outcome)",
        "max_evaluations",
    )
    return names


def count(optima: Optima[L]) -> int:
    """The number of tied rankings."""
    require_type(optima, Optima, "the optima", "build them with Optima.from_rankings")
    return optima.count


def listed(optima: Optima[L]) -> list[Ranking[L]]:
    """The tied rankings, if they are few enough to list."""
    require_within(optima.count, MAX_LISTED_TIES, "tied orders for a plain definition to list")
    return list(optima)


def cast_ballots(
    profile: Profile, unranked: Unranked, most: int = MAX_TALLIED_LABELS
) -> list[Ballot]:
    """The ballots that somebody cast, among at `most` so many alternatives."""
    require_type(profile, Profile, "the ballots", "parse_ballots and read_ballots make one")
    if unranked not in ("unknown", "last"):
        raise InvalidInputError(f"unranked must be 'unknown' or 'last', not {unranked!r}")
    require_within(len(profile.labels), most, "alternatives to compare in pairs")
    everyone = set(range(len(profile.labels)))
    for ballot in profile.ballots:
        require_type(ballot, Ballot, "each ballot", "build one with Ballot(tiers, voters)")
        try:
            named = [index(a) for tier in ballot.tiers for a in tier]
        except TypeError:
            raise InvalidInputError(
                f"the tiers of a ballot hold indices, as in ((2,), (0, 1)), not {ballot.tiers!r}"
            ) from None
        if whole(ballot.voters, "a ballot's voters") < 0:
            raise InvalidInputError(f"a ballot's voters are negative: {shown(ballot.voters)}")
        if len(everyone.intersection(named)) < len(named):
            raise InvalidInputError(
                f"a ballot may list each of 0..{len(everyone) - 1} at most once, not {shown(named)}"
            )
    if profile.voters == 0:
        raise InvalidInputError("there are no voters, so there is no consensus")
    return [ballot for ballot in profile.ballots if ballot.voters]


def ranks_the_relation(predicted: Ranking[L], relation: Relation[L, S]) -> None:
    """Refuse a prediction of other labels than the relation's."""
    require_ranking(predicted, "the prediction")
    require_same_labels(labels_of(relation), predicted.order, "the relation and the ranking")


def can_be_ruled_out(label: L, probabilities: Distribution[L, S]) -> None:
    """Refuse a label that is unknown or certain."""
    require_distribution(probabilities)
    if label not in probabilities.outcomes:
        raise InvalidInputError(f"label {label!r} is not in the distribution")
    if 1 - probabilities.probability(label) == 0:
        raise InvalidInputError(f"label {label!r} has probability 1, so it cannot be ruled out")


def choice(choose: Callable[[tuple[L, ...]], Collection[L]], remaining: tuple[L, ...]) -> list[L]:
    """The one or more labels that a choice function picks."""
    chosen = choose(remaining)
    listed = isinstance(chosen, Collection) and not isinstance(chosen, str | Mapping)
    if not listed or len(chosen) == 0 or not (picked := set(chosen)) <= set(remaining):
        raise InvalidInputError(
            f"the choice function returned {chosen!r}; "
            f"it must return a list or set of one or more of {list(remaining)!r}"
        )
    return [label for label in remaining if label in picked]


def label_weights(weights: Mapping[L, Exact | S]) -> dict[L, S]:
    """A positive weight for each label."""
    if not is_keyed(weights):
        raise InvalidInputError("weights must be a mapping from each label to its weight")
    labels = distinct_labels(weights.keys())
    checked = {label: scalar(weights[label], f"the weight of label {label!r}") for label in labels}
    for label, w in checked.items():
        if isinstance(w, Fraction) and w <= 0:
            raise InvalidInputError(f"the weight of label {label!r} is not positive: {shown(w)}")
    return checked


def first_labels(top: Sequence[L], labels: Collection[L]) -> tuple[L, ...]:
    """The start of a ranking of the labels."""
    if isinstance(top, Ranking):
        raise InvalidInputError("top lists labels, best first: for a whole ranking give its .order")
    require_sequence(top, "top")
    listed = distinct_labels(top) if len(top) else ()
    for label in listed:
        if label not in labels:
            raise InvalidInputError(f"label {label!r} has no weight")
    return listed


def dispersion(phi: Exact | S) -> S:
    """Mallows's φ, within [0, 1]."""
    checked = scalar(phi, "phi")
    if isinstance(checked, Fraction) and not 0 <= checked <= 1:
        raise InvalidInputError(f"phi = {shown(checked)} is outside [0, 1]")
    return cast(S, checked)


def require_option(value: object, options: object, what: str) -> None:
    """Refuse a value that is not among those of a `Literal`."""
    if not isinstance(value, str) or value not in get_args(options):
        allowed = ", ".join(map(repr, get_args(options)))
        raise InvalidInputError(f"{what} must be one of {allowed}, not {shown(value, repr)}")


def checked_scores(values: Scores, what: str = "scores") -> list[Score]:
    """One or more numbers of Python's own types, among which every comparison is exact."""
    scores = _listed(values, what)
    if set(map(type, scores)) <= {int, float} and all(map(eq, scores, scores)):
        return scores
    return [_score(value, f"{what}[{i}]") for i, value in enumerate(scores)]


def _score(value: Any, what: str) -> Score:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InexactError(
            f"{what} must be an int, a float or a Fraction, not {shown(value, repr)}"
        )
    if isinstance(value, Rational):
        return exact(value, what)
    if value != value:
        raise InvalidInputError(f"{what} is NaN, which is neither above nor below another score")
    wide: Any = value  # numpy's long double holds more than a float
    return float(value) if float(value) == wide else Fraction(*wide.as_integer_ratio())


def checked_pair(x: Scores, y: Scores) -> tuple[list[Score], list[Score]]:
    """Two lists of scores for the same two or more labels."""
    first, second = checked_scores(x, "x"), checked_scores(y, "y")
    require_pair(len(first), len(second))
    return first, second


def require_pair(in_x: int, in_y: int) -> None:
    """Refuse lists of scores of these lengths, unless they can be correlated."""
    if in_x != in_y:
        raise InvalidInputError(f"x has {in_x} scores and y has {in_y}")
    if in_x < 2:
        raise InvalidInputError("a correlation is undefined for one label: there is no pair")


def require_varying(spread_x: Exact, spread_y: Exact) -> None:
    """Refuse a list of scores whose spread, by which a correlation divides, is 0."""
    for name, spread in (("x", spread_x), ("y", spread_y)):
        if spread == 0:
            raise InvalidInputError(f"{name} is constant, so the correlation would divide by 0")


def checked_query(
    scores: Scores, relevance: Relevance, ties: Ties
) -> tuple[list[Score], list[int]]:
    """A score and a grade of 0 or more for each label, of which at least one is relevant."""
    require_option(ties, Ties, "ties")
    values = checked_scores(scores)
    given = enumerate(_listed(relevance, "relevance"))
    grades = [int(r) if _is_boolean(r) else whole(r, f"relevance[{i}]") for i, r in given]
    if len(grades) != len(values):
        raise InvalidInputError(f"there are {len(values)} scores and {len(grades)} of relevance")
    for i, grade in enumerate(grades):
        if grade < 0:
            raise InvalidInputError(f"relevance[{i}] is negative: {shown(grade)}")
    if not any(grades):
        raise InvalidInputError("no label is relevant; at least one grade must be above 0")
    return values, grades


def require_gain(gain: Gain, grades: Sequence[int]) -> None:
    """Refuse an unknown gain, and a power of 2 with too many digits."""
    require_option(gain, Gain, "gain")
    if gain == "exponential":
        require_within(max(grades), MAX_EXPONENTIAL_GRADE, "a grade under the exponential gain")


def require_irrelevant(grades: Sequence[int]) -> None:
    """Refuse grades that have no pair of a relevant label and another."""
    if all(grades):
        raise InvalidInputError("every label is relevant, so there is no pair to misorder")


def untied_pair(x: Scores, y: Scores) -> tuple[list[Score], list[Score]]:
    """Two lists of scores for the same two or more labels, with no tie in either."""
    pair = checked_pair(x, y)
    for name, scores in zip("xy", pair, strict=True):
        if len(set(scores)) < len(scores):
            raise InvalidInputError(f"{name} has a tie, and the exact p-value is for none")
    return pair


def untied_ballots(profile: Profile, most: int = MAX_TALLIED_LABELS) -> CountedOrders:
    """Each ballot that was cast as a list, best first, with its voters."""
    ballots = cast_ballots(profile, "last", most)
    for tier in (tier for ballot in ballots for tier in ballot.tiers if len(tier) > 1):
        raise InvalidInputError(
            f"a ballot ties {profile.labels[tier[0]]!r} and {profile.labels[tier[1]]!r}, "
            "and a runoff takes no ties"
        )
    return [([a for tier in b.tiers for a in tier], int(b.voters)) for b in ballots]


def id_lists(lists: Sequence[Sequence[L]]) -> list[tuple[L, ...]]:
    """Lists of distinct ids."""
    for ids in (lists := list(lists)):
        require_sequence(ids, "a list of ids")
        if is_keyed(ids) or isinstance(ids, str) or not isinstance(ids, Collection):
            raise InvalidInputError(f"a list of ids, best first, is needed, not {shown(ids, repr)}")
    return [distinct_labels(ids) if len(ids) else () for ids in lists]


def overlap_depth(ids: Sequence[L]) -> int:
    """The length of the shorter of two lists, by which their overlap is divided."""
    if not ids:
        raise InvalidInputError("a list is empty, so its overlap is undefined")
    return len(ids)


def persistence(p: Exact) -> Fraction:
    """A number between 0 and 1."""
    if not 0 < (checked := exact(p, "p")) < 1:
        raise InvalidInputError(f"p = {shown(p)} must be above 0 and below 1")
    return checked


def not_negative(value: Exact, what: str) -> Fraction:
    """A number of 0 or more."""
    if (checked := exact(value, what)) < 0:
        raise InvalidInputError(f"{what} is negative: {shown(value)}")
    return checked


def win_matrix(wins: Sequence[Sequence[Exact]]) -> list[list[Fraction]]:
    """Numbers of 0 or more for each pair of two or more labels. The diagonal is taken as 0."""
    square = isinstance(wins, Collection) and not is_keyed(wins) and len(wins) > 1
    rows = [_listed(row, "each row of wins") for row in wins] if square else [[]]
    if any(len(row) != len(rows) for row in rows):
        raise InvalidInputError("wins must be a square matrix of two or more labels")
    return [
        [not_negative(0 if a == b else n, f"wins[{a}][{b}]") for b, n in enumerate(row)]
        for a, row in enumerate(rows)
    ]


def weight_list(weights: Sequence[Exact], m: int) -> list[Fraction]:
    """A positive weight for each of the labels 0..m-1."""
    checked: dict[int, Fraction] = label_weights(dict(enumerate(_listed(weights, "weights"))))
    if len(checked) != m:
        raise InvalidInputError(f"there are {m} labels and {len(checked)} weights")
    return list(checked.values())


def _listed(values: Any, what: str) -> list[Any]:
    require_sequence(values, what)
    if is_keyed(values) or not isinstance(values, Collection) or getattr(values, "ndim", 1) != 1:
        raise InvalidInputError(
            f"{what} must be a list with an entry for each label, not a {type(values).__name__}"
        )
    if len(values) == 0:
        raise InvalidInputError(f"{what} is empty; at least one label is needed")
    return list(values.tolist() if hasattr(values, "tolist") else values)
