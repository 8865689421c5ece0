"""A leaderboard from the Plackett-Luce fit, also where the likelihood has no finite maximum.

The alternatives fall into groups, within which each has beaten every other, directly or through
others. The likelihood nears its bound as each group's weights go to 0 beside those of a group that
beat it, while within a group they are the fit of that group alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.fast.choice import iterated_choice
from exactrank.learn.fitting.choices import Choices
from exactrank.learn.fitting.plackett_luce import maximise
from exactrank.optima import Optima

TIED = 1e-9
"""Log weights that are this close may differ by rounding alone."""
NEGLIGIBLE = 40.0
"""Beside a weight, one whose logarithm is so much less is lost in rounding."""


@dataclass(frozen=True)
class Leaderboard:
    """The fitted `weights`, which sum to 1, and those that are `unbeaten` or `never_wins`.

    `groups` holds, best first, the weights within each group that finite weights can compare. Most
    often there is one. A group's `weights` are negligible beside those of a group above it.
    """

    weights: dict[str, float]
    groups: list[dict[str, float]]
    unbeaten: list[str]
    never_wins: list[str]

    @property
    def marks(self) -> dict[str, str]:
        """The word for each alternative that is unbeaten or never wins."""
        marks = dict.fromkeys(self.unbeaten, "unbeaten")
        return marks | dict.fromkeys(self.never_wins, "never wins")


class Standings:
    """`above[a, b]` says that a is placed above b. A pair that is False both ways is tied.

    An alternative that is unbeaten stands above all that are not, and one that never wins below.
    One that is `absent` from every comparison ties with all.
    """

    def __init__(self, choices: Choices) -> None:
        beats = choices.beats()
        wins, loses, same = beats.sum(axis=1) > 1, beats.sum(axis=0) > 1, beats & beats.T
        self._unbeaten, self._never_wins = wins & ~loses, loses & ~wins
        self.absent = ~wins & ~loses
        self._group: Indices = same.argmax(axis=1)
        self._logs: Floats = np.zeros(choices.m)
        for first in np.unique(self._group[same.sum(axis=1) > 1]):
            group = same[first]
            self._logs[group] = maximise(choices if group.all() else choices.among(group))[0]
        tiers = _tiers(self._logs)
        self.above = np.where(same, tiers[:, None] > tiers, beats)
        self.above |= np.outer(self._unbeaten, loses) | np.outer(wins, self._never_wins)

    def optima(self) -> Optima[int]:
        """Every order that keeps `above`."""
        above = self.above
        scores = above.sum(axis=1)
        if (above == (scores[:, None] > scores)).all():
            return Optima.from_scores(dict(enumerate(scores.tolist())))
        masks = [sum(1 << a for a in np.flatnonzero(column).tolist()) for column in above.T]

        def on_top(remaining: tuple[int, ...]) -> list[int]:
            left = sum(1 << a for a in remaining)
            return [a for a in remaining if not masks[a] & left]

        return iterated_choice(range(len(above)), on_top)

    def named(self, names: Sequence[str]) -> Leaderboard:
        """The weights and the marks, by name."""
        order = np.argsort(self.above.sum(axis=0), kind="stable")
        logs, groups = self._logs.copy(), []
        for first in dict.fromkeys(self._group[order].tolist()):
            members = order[self._group[order] == first]
            groups.append({names[a]: float(np.exp(self._logs[a])) for a in members.tolist()})
            if (higher := self.above[:, members[0]]).any():
                logs[members] += logs[higher].min() - NEGLIGIBLE
        weights = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
        unbeaten, never_wins = (
            [names[a] for a in np.flatnonzero(marked).tolist()]
            for marked in (self._unbeaten, self._never_wins)
        )
        return Leaderboard(dict(zip(names, weights, strict=True)), groups, unbeaten, never_wins)


def _tiers(logs: Floats) -> Indices:
    """Whole numbers that grow with the logs, and are equal where those are `TIED`."""
    order = np.argsort(logs)
    tiers = np.zeros(len(logs), np.intp)
    tiers[order[1:]] = np.cumsum(np.diff(logs[order]) > TIED)
    return tiers
