"""The Plackett-Luce weights of greatest likelihood, by Newton's method on their logarithms."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any, Generic, overload

import numpy as np

from exactrank import PlackettLuce, Ranking
from exactrank.ballots import Profile, Unranked
from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError, LimitError
from exactrank.learn.arrays import Mask, blocks, conjugate_gradients
from exactrank.learn.fitting.choices import Choices, Counted, T, as_choices

NEWTON_STEPS = 500
LONGEST_STEP = 5.0
"""No step changes the log odds of two labels that meet by more, as it would likely overshoot."""
CONVERGED = 1e-6
"""A step this short is the last. Each squares the error, so what remains is rounding."""
UNEVEN_COUNTS = 1e7
"""With counts this far apart, the effect of rounding on the result is checked."""
LARGEST_EXPONENT = 700
LARGEST_EXACT_TIE = 5
MANY_LABELS = 200
"""From here on, conjugate gradients are tried before elimination."""
CONJUGATE_STEPS = 60
SHOWN_LABELS = 8


class NoEstimateError(InvalidInputError):
    """The likelihood has no single finite maximum, because of the `labels` that it names."""

    labels: tuple[Any, ...] = ()


@dataclass(frozen=True)
class PlackettLuceFit(Generic[T]):
    """The natural logarithms of the fitted weights, `log_weights`, and their `log_likelihood`."""

    log_weights: Mapping[T, float]
    log_likelihood: float

    @property
    def weights(self) -> dict[T, float]:
        """Each label's weight, which is its probability of coming first. They sum to 1."""
        return {label: math.exp(log) for label, log in self.log_weights.items()}

    @property
    def model(self) -> PlackettLuce[T, Fraction]:
        """The exact model that has these weights, to 28 digits."""
        logs = self.log_weights
        return PlackettLuce({label: Fraction(Decimal(logs[label]).exp()) for label in logs})


@overload
def fit_plackett_luce(
    rankings: Profile,
    *,
    top_labels: Counted[str] = (),
    duels: Counted[tuple[str, str]] = (),
    labels: Iterable[str] | None = None,
    unranked: Unranked | None = None,
) -> PlackettLuceFit[str]: ...
@overload
def fit_plackett_luce(
    rankings: Counted[Ranking[T]] = (),
    *,
    top_labels: Counted[T] = (),
    duels: Counted[tuple[T, T]] = (),
    labels: Iterable[T] | None = None,
    unranked: Unranked | None = None,
) -> PlackettLuceFit[T]: ...
def fit_plackett_luce(
    rankings: Profile | Counted[Ranking[Any]] = (),
    *,
    top_labels: Counted[Any] = (),
    duels: Counted[tuple[Any, Any]] = (),
    labels: Iterable[Any] | None = None,
    unranked: Unranked | None = None,
) -> PlackettLuceFit[Any]:
    """The maximum-likelihood Plackett-Luce model of `rankings`, `top_labels`, `duels`, or all.

    Each is a list, or a mapping to counts. A duel is (winner, loser), and a top label was chosen
    from all the labels. A ranking or ballot of some labels orders just those, or with
    `unranked="last"` puts them ahead of the rest, which is the default if its file declares it.
    A draw is half a win for each side. `labels` declares the labels. Where no finite estimate
    exists, a `NoEstimateError` names the labels that cause it; `consensus.aggregate` places them.

    >>> fit = fit_plackett_luce(duels={("a", "b"): 3, ("b", "a"): 1})
    >>> round(fit.weights["a"], 9)
    0.75
    """
    names, choices = as_choices(rankings, top_labels, duels, labels, unranked)
    if not (beats := choices.beats()).all():
        raise _no_estimate(names, beats)
    logs, value = maximise(choices)
    return PlackettLuceFit(dict(zip(names, logs.tolist(), strict=True)), value)


def maximise(choices: Choices) -> tuple[Floats, float]:
    """The logarithms of the likeliest weights, which sum to 1, and of their likelihood.

    They exist under Ford's condition, that each label `beats` every other.
    """
    logs, value = _newton(choices) if choices.m > 1 else (np.zeros(1), 0.0)
    return logs - np.logaddexp.reduce(logs), value


def _no_estimate(names: Sequence[Hashable], beats: Mask) -> NoEstimateError:
    """The smallest groups of labels that are cut off from the others in one direction or both."""
    reach = min(beats.T, beats, key=lambda rows: rows.sum(axis=1).min())
    smallest = reach[reach.sum(axis=1) == reach.sum(axis=1).min()]
    group = smallest[0] if smallest.any(axis=0).all() else smallest.any(axis=0)
    wins, loses = beats[group][:, ~group].any(), beats[~group][:, group].any()
    labels = tuple(name for name, inside in zip(names, group, strict=True) if inside)
    listed = ", ".join(map(repr, labels[:SHOWN_LABELS])) + ", ..." * (len(labels) > SHOWN_LABELS)
    subject = f"none of {listed} ever" if labels[1:] else f"{listed} never"
    other = "a label outside that group" if labels[1:] else "another label"
    if wins:
        cause = f"loses to {other}, so the likelihood grows as the weights of the rest go to 0"
    elif loses:
        cause = f"beats {other}, so the likelihood grows as the losers' weight goes to 0"
    else:
        cause = f"meets {other}, so nothing sets the ratio of their weights"
    error = NoEstimateError(f"there is no finite estimate: {subject} {cause}")
    error.labels = labels
    return error


def _likelihood(choices: Choices, logs: Floats) -> tuple[float, Floats, Floats]:
    """The log-likelihood, its gradient, and the graph whose Laplacian is minus its Hessian.

    In each turn the chosen label gains from each other one the chance that the other had, and the
    edge (a, b) gains P(a) P(b). No chance is taken from 1, so a lopsided duel keeps its digits.
    """
    m, (winners, losers, wins) = choices.m, choices.wins
    odds = np.exp(np.minimum(logs[losers] - logs[winners], LARGEST_EXPONENT))  # against each winner
    value, upsets = -float(wins @ np.log1p(odds)), wins * (odds / (1 + odds))
    gradient = np.zeros(m) + np.bincount(winners, upsets, m) - np.bincount(losers, upsets, m)
    edges = np.zeros((m, m))
    edges.ravel()[winners * m + losers] = upsets / (1 + odds)
    for orders, turns, sources in choices.turns:
        own, n = logs[orders], choices.counts[sources, None]
        rest = np.logaddexp.accumulate(own[:, ::-1], axis=1)[:, ::-1]  # the weight from here on
        value += (n * (own - rest)[:, :turns]).sum()
        last_turn = np.minimum(np.arange(orders.shape[1] - 1), turns - 1)
        won = n * np.exp(rest[:, 1 : turns + 1] - rest[:, :turns])
        lost = n * np.exp(own[:, 1:] + np.logaddexp.accumulate(-rest, axis=1)[:, last_turn])
        gradient += np.bincount(orders[:, :turns].ravel(), won.ravel(), m)
        gradient -= np.bincount(orders[:, 1:].ravel(), lost.ravel(), m)

        if turns == 1 and orders.shape[1] == m:  # top labels, which all have the same chances
            orders, rest, n = orders[:1], rest[:1], n.sum(keepdims=True)
        first, second = np.triu_indices(orders.shape[1], 1)
        for rows in blocks(len(orders), len(first)):
            a, b = orders[rows][:, first], orders[rows][:, second]
            squares = np.logaddexp.accumulate(-2 * rest[rows], axis=1)[:, last_turn[first]]
            both = n[rows] * np.exp(logs[a] + logs[b] + squares)
            edges += np.bincount((a * m + b).ravel(), both.ravel(), m * m).reshape(m, m)
    for tiers, below, sources in choices.ties:
        size = tiers.shape[1]
        for rows in blocks(len(tiers), max(m, 2**LARGEST_EXACT_TIE * size, size**2)):
            part = _ties(tiers[rows], below[rows], choices.counts[sources[rows]], logs)
            value, gradient, edges = value + part[0], gradient + part[1], edges + part[2]
    return float(value), gradient, edges + edges.T


def _ties(tiers: Indices, below: Mask, n: Floats, logs: Floats) -> tuple[float, Floats, Floats]:
    """What tiers of one size add to `_likelihood`, with each edge in one direction."""
    (left, often), m = _turns_of_a_tie(tiers.shape[1]), len(logs)
    lower = np.where(below, logs, -np.inf)
    greatest = np.maximum(logs[tiers].max(axis=1), lower.max(axis=1))[:, None]
    tied, lower = np.exp(logs[tiers] - greatest), np.exp(lower - greatest)
    inside, outside = tied @ left.T, lower.sum(axis=1, keepdims=True)
    offered = inside + outside  # the weight at each turn
    value = n @ ((logs[tiers] - greatest).sum(axis=1) - np.log(offered) @ often)
    once = np.outer(n, often) / offered
    twice = once / offered
    # This is n - tied * (once @ left), in an order that keeps the digits of a lopsided turn.
    each = once / left.sum(axis=1)
    gained = ((each * inside) @ left - tied * (once @ left)) + (each * outside) @ left
    gradient = np.bincount(tiers.ravel(), gained.ravel(), m) - once.sum(axis=1) @ lower
    across = lower * twice.sum(axis=1, keepdims=True) / 2
    np.put_along_axis(across, tiers, tied * (twice @ left), axis=1)
    a, b = np.triu_indices(tiers.shape[1], 1)
    both = tied[:, a] * tied[:, b] * ((twice[:, None, :] * left.T) @ left)[:, a, b]
    within = np.bincount((tiers[:, a] * m + tiers[:, b]).ravel(), both.ravel(), m * m)
    edges = across.T @ lower + within.reshape(m, m)
    np.fill_diagonal(edges, 0)
    return float(value), gradient, edges


@cache
def _turns_of_a_tie(size: int) -> tuple[Floats, Floats]:
    """Which of the tied labels are left at a turn, and in what share of the tie's orders.

    A tie counts as each of its orders equally. For a large one, as in Efron's rule for tied
    survival times, the sets that can be left at a turn give way to their mean.
    """
    if size > LARGEST_EXACT_TIE:
        return np.outer(np.arange(size, 0, -1) / size, np.ones(size)), np.ones(size)
    left = np.arange(1, 2**size)[:, None] >> np.arange(size) & 1
    return left.astype(float), np.array([1 / math.comb(size, k) for k in left.sum(axis=1)])


def _newton(choices: Choices) -> tuple[Floats, float]:
    """The log weights and their log-likelihood. One stays fixed, as only differences matter."""
    m, (winners, losers, wins) = choices.m, choices.wins
    odds = (np.bincount(winners, wins, m) + 1) / (np.bincount(losers, wins, m) + 1)
    logs, length = np.log(odds).clip(-LONGEST_STEP, LONGEST_STEP), 1.0
    value, gradient, edges = _likelihood(choices, logs)
    for _ in range(NEWTON_STEPS):
        degrees = edges.sum(axis=1) * (1 + 1e-14)  # never singular
        gradient[fixed := degrees.argmax()] = 0
        # The shorter the last step, the more exactly the next is worth finding.
        tolerance = min(max(length**2, 1e-10), 1e-2) if m >= MANY_LABELS else 0
        step = _step(edges, degrees, fixed, gradient, tolerance)
        if (length := np.abs(step).max()) <= CONVERGED and tolerance <= CONVERGED:
            if _rounding_matters(choices.counts, edges, degrees, fixed):
                break
            return logs + step, value + float(gradient @ step) / 2
        if np.ptp(step) > LONGEST_STEP:
            step *= min(1, LONGEST_STEP / (step - step[:, None])[edges > 0].max())
        # A step has gained if the slope at its end is still upward, whatever rounding says.
        while (found := _likelihood(choices, logs + step))[0] < value and found[1] @ step < 0:
            step /= 2
        logs, (value, gradient, edges) = logs + step, found
    raise LimitError(
        "the Plackett-Luce fit did not converge: the counts differ too much for floating point"
    )


def _rounding_matters(counts: Floats, edges: Floats, degrees: Floats, fixed: np.intp) -> bool:
    """Whether rounding the gradient can move the result, as where few duels link groups of many."""
    if counts.sum() < UNEVEN_COUNTS * counts[counts > 0].min():
        return False
    errors = degrees * 2.0**-53
    errors[fixed] = 0
    return bool(np.abs(_step(edges, degrees, fixed, errors, 0)).max() > CONVERGED)


def _step(
    edges: Floats, degrees: Floats, fixed: np.intp, slope: Floats, tolerance: float
) -> Floats:
    """Solve Newton's equations, in which the `fixed` label stays where it is.

    Where the labels meet widely, a few conjugate gradients reach the relative `tolerance`.
    Otherwise it takes elimination.
    """

    def product(direction: Floats) -> Floats:
        change: Floats = degrees * direction - edges @ direction
        change[fixed] = 0
        return change

    if tolerance and degrees.all():
        step, solved = conjugate_gradients(product, slope, degrees, tolerance**2, CONJUGATE_STEPS)
        if solved:
            return step
    hessian = np.diag(degrees) - edges
    hessian[fixed], hessian[:, fixed] = 0, 0
    hessian[fixed, fixed] = 1
    return np.linalg.solve(hessian, slope).astype(float)
