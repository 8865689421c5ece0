"""The linear relaxation of Kemeny's problem, solved in floating point by HiGHS.

Nothing that comes from here is trusted: it only suggests multipliers, orders and pairs to branch
on. This is the one module of the exact layer that needs more than the standard library, and it is
loaded only when a search needs it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import highspy
import numpy as np
from numpy.typing import NDArray

from exactrank.fast.kemeny.bounds import Cycle, Pair

TOLERANCE = 1e-6
ITERATIONS_A_STEP = 1000
IDLE_ROUNDS = 2


@dataclass(frozen=True)
class Suggestion:
    """A solution so far: `before[a, b]` is near 1 if a precedes b. Each dual is positive."""

    before: NDArray[np.float64]
    duals: dict[Cycle, float]

    def order(self) -> list[int]:
        """The labels by the number that they precede."""
        return [int(a) for a in np.argsort(-self.before.sum(axis=1), kind="stable")]

    def pairs_by_doubt(self) -> Iterator[Pair]:
        """Every pair, those that are furthest from decided first."""
        doubt = self.before * self.before.T
        weight = doubt.sum(axis=1)
        first, second = np.triu_indices(len(doubt), 1)
        score = doubt[first, second] * (weight[first] + weight[second])
        for i in np.argsort(-score, kind="stable"):
            yield int(first[i]), int(second[i])


class Relaxation:
    """Minimise Σ c_ab x_ab with x_ab + x_ba = 1, x ≥ 0, and x_ab + x_bc + x_ca ≥ 1 for each cycle.

    There is a column for each pair, which is 1 if it goes against the order `start`. A cycle gets
    a row once a solution violates it, and loses it when it has long been slack.
    """

    def __init__(self, start: Sequence[int]) -> None:
        m = len(start)
        self._earlier, self._later = (np.array(start)[i] for i in np.triu_indices(m, 1))
        self._columns = np.arange(len(self._earlier), dtype=np.int32)
        self._column = np.zeros((m, m), dtype=np.int32)
        self._column[self._earlier, self._later] = self._columns
        self._column += self._column.T.copy()
        self._against = np.zeros((m, m), dtype=bool)
        self._against[self._later, self._earlier] = True
        self._cycles = np.zeros((0, 3), dtype=np.intp)
        self._idle = np.zeros(0, dtype=np.intp)
        self._random = np.random.default_rng(0)
        self._highs = highspy.Highs()
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")
        self._highs.setOptionValue("simplex_iteration_limit", ITERATIONS_A_STEP)
        size = len(self._columns)
        self._highs.addVars(size, np.zeros(size), np.ones(size))

    def solve(
        self, swaps: Sequence[Sequence[float]], fixed: Iterable[Pair]
    ) -> Iterator[Suggestion]:
        """Solve in short steps, between which the caller can stop.

        `swaps[a][b]` is c_ba - c_ab, and a precedes b for each fixed (a, b).
        """
        size = len(self._columns)
        lower, upper = np.zeros(size), np.ones(size)
        for pair in fixed:
            lower[self._column[pair]] = upper[self._column[pair]] = self._against[pair]
        self._highs.changeColsBounds(size, self._columns, lower, upper)
        self._highs.changeColsCost(size, self._columns, np.array(swaps)[self._earlier, self._later])
        reached = -np.inf
        while True:
            self._highs.run()
            status, solution = self._highs.getModelStatus(), self._highs.getSolution()
            duals = np.nan_to_num(solution.row_dual)
            suggestion = self._suggestion(np.nan_to_num(solution.col_value), duals)
            yield suggestion
            if status == highspy.HighsModelStatus.kIterationLimit:
                continue
            violated = self._violated(suggestion.before)
            if status != highspy.HighsModelStatus.kOptimal or not len(violated):
                return
            # Rows that went while the objective stood still could come and go for ever.
            if (objective := self._highs.getObjectiveValue()) > reached + TOLERANCE:
                reached = objective
                self._drop_idle_rows()
            self._add_rows(violated)

    def _suggestion(self, x: NDArray[np.float64], duals: NDArray[np.float64]) -> Suggestion:
        before = np.zeros(self._column.shape)
        before[self._later, self._earlier] = x.clip(0, 1)
        before[self._earlier, self._later] = 1 - x.clip(0, 1)
        used = duals > 0
        cycles = map(tuple, self._cycles[used].tolist())
        return Suggestion(before, dict(zip(cycles, duals[used].tolist(), strict=True)))

    def _violated(self, before: NDArray[np.float64]) -> NDArray[np.intp]:
        """For each pair, one of the most violated cycles through it."""
        m = len(before)
        found = []
        for a in range(m - 2):
            rest = slice(a + 1, m)
            held = before[a, rest, None] + before[rest, rest] + before[None, rest, a]
            np.fill_diagonal(held, 1)
            b, c = np.nonzero(held < 1 - TOLERANCE)
            found.append(np.column_stack([np.full(len(b), a), b + a + 1, c + a + 1]))
        cycles = np.concatenate(found)
        following = np.roll(cycles, -1, axis=1)
        held = before[cycles, following].sum(axis=1)
        ranked = np.argsort(held + self._random.random(len(held)) * TOLERANCE)
        _, firsts = np.unique(self._column[cycles, following][ranked], return_index=True)
        return cycles[ranked[np.unique(firsts // 3)]]

    def _add_rows(self, cycles: NDArray[np.intp]) -> None:
        pairs = cycles, np.roll(cycles, -1, axis=1)
        against, count = self._against[pairs], len(cycles)
        self._highs.addRows(
            count,
            against.sum(axis=1) - 2.0,
            np.full(count, highspy.kHighsInf),
            3 * count,
            np.arange(0, 3 * count, 3, dtype=np.int32),
            self._column[pairs].ravel(),
            np.where(against, 1.0, -1.0).ravel(),
        )
        self._cycles = np.concatenate([self._cycles, cycles])
        self._idle = np.concatenate([self._idle, np.zeros(count, dtype=np.intp)])

    def _drop_idle_rows(self) -> None:
        values = np.array(self._highs.getSolution().row_value)
        against = self._against[self._cycles, np.roll(self._cycles, -1, axis=1)]
        slack = values > against.sum(axis=1) - 2 + TOLERANCE
        self._idle = np.where(slack, self._idle + 1, 0)
        dropped = self._idle > IDLE_ROUNDS
        self._highs.deleteRows(int(dropped.sum()), np.flatnonzero(dropped).astype(np.int32))
        self._cycles, self._idle = self._cycles[~dropped], self._idle[~dropped]
