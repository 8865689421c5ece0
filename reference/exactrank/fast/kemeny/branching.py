"""Branch and bound for Kemeny's problem, in whole numbers. Floats only make suggestions."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING

from exactrank.errors import require_within
from exactrank.fast.duels import reachable
from exactrank.fast.kemeny.bounds import (
    Costs,
    Cycle,
    Pair,
    cost_of,
    improved,
    lower_bound,
    residual_costs,
    swap_costs,
)

if TYPE_CHECKING:
    from exactrank.fast.kemeny.relaxation import Relaxation, Suggestion

MAX_COST_BITS = 2**29

# These are all numbers of bits. They bear on speed, and never on what is proved.
SPARE = 20  # multipliers are this much finer than the common denominator
DUAL = 40  # a dual is rounded this far below the largest cost that the solver sees
BLUR = 16  # a gap this far below that cost may be due to rounding
ZOOM = 8  # and then the solver is shown costs up to this far above the gap
SLACK = 4  # while a multiplier may fall by an amount this far below those costs
ROOM = 4  # the root's gap goes this far below what closes it, which speeds the count of ties


@dataclass
class Node:
    """The orders that have a before b for each fixed (a, b), and a proof of a bound on their cost.

    The two `children` fix one more pair, each in one direction.
    """

    fixed: tuple[Pair, ...]
    multipliers: dict[Cycle, int]
    bound: int
    children: tuple["Node", ...] = ()


class Search:
    """The best order found so far, and a tree whose leaves bound the cost of every order.

    Both are sound at every moment, so the search can be dropped at any point. A cost is a risk
    times `scale`, less a constant.
    """

    def __init__(self, matrix: Sequence[Sequence[Fraction]]) -> None:
        self._denominator = denominator = _common_denominator(matrix)
        precision = denominator.bit_length() + SPARE
        self.scale = denominator << precision
        votes = [[r.numerator * (denominator // r.denominator) for r in row] for row in matrix]
        self.costs = [[max(0, v) << precision for v in row] for row in swap_costs(votes)]
        self._swaps = swap_costs(self.costs)
        # Every cost is a multiple of `step`, so a bound above best - step rules out a better order.
        self._step = math.gcd(*(cost for row in self.costs for cost in row)) or 1
        self.order = improved(self._swaps, _first_guess(self._swaps))
        self.best = cost_of(self.costs, self.order)
        self.root = Node((), {}, 0)

    def nodes(self) -> Iterator[Node]:
        """The tree in preorder."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def gap(self) -> Fraction:
        """The most by which the risk of `order` can exceed the least risk."""
        bound = min(node.bound for node in self.nodes() if not node.children)
        return Fraction(max(0, self.best - bound) // self._step * self._step, self.scale)

    def steps(self, relax: "type[Relaxation]") -> Iterator[int]:
        """Close the gap, lowest bound first. Each short step yields the size of the tree."""
        arrival, size = count(), 0
        bits = self._bits_to_hold(max(map(max, self.costs)))
        swaps = self._magnified({}, bits)
        leaves = [((0, 0), self.root, relax(swaps, self.order).start())]
        while leaves:
            _, node, start = heapq.heappop(leaves)
            relaxation, reached = relax(swaps, self.order), start
            for suggestion in self._tighten(node, start, relaxation, bits):
                reached = suggestion
                yield size
            pairs = () if self._is_closed(node) else relaxation.pairs_to_branch_on(reached)
            if pair := first_free_pair(pairs, node.fixed):
                node.children = tuple(
                    Node((*node.fixed, way), node.multipliers, node.bound)
                    for way in (pair, pair[::-1])
                )
                node.multipliers = {} if node.fixed else node.multipliers  # ties need the root's
            else:
                # Checking a leaf also takes a step for each pair, which is far less work.
                size += len(node.multipliers) + len(self.order) ** 2 // 40
            for child in node.children:
                # Of bounds that allow the same costs the newest goes first, to reach an order.
                turn = -(-child.bound // self._step), -next(arrival)
                heapq.heappush(leaves, (turn, child, reached))

    def _is_closed(self, node: Node) -> bool:
        return node.bound > self.best - self._step

    def _tighten(
        self, node: Node, suggestion: "Suggestion", relaxation: "Relaxation", bits: int
    ) -> Iterator["Suggestion"]:
        """Raise the node's bound as far as the relaxation allows.

        A float holds 53 bits, and the costs may have thousands. Where the gap that remains is too
        small for the solver to see, most of each multiplier is kept, and the solver is asked again
        about the residual costs, magnified. Each such round gains more bits.
        """
        kept: dict[Cycle, int] = {}
        start, outer = suggestion, None  # children start from before any magnifying
        enough = self._step >> ROOM if node is self.root else self._step
        while node.bound <= self.best - enough:
            best, cap = self.best, self._denominator << bits
            for found in relaxation.solve(node.fixed, start, enough / cap):
                start = found
                self._try_order(start.order())
                self._try_multipliers(node, self._with_duals(kept, start, bits))
                yield outer or start
                if node.bound > self.best - enough or self.best < best:
                    break
            if self.best == best:
                needed = self._bits_to_hold(self.best - node.bound)
                if self._is_closed(node) or needed + BLUR > bits:
                    return
                bits, outer, start = needed + ZOOM, outer or start, start.without_duals()
                slack = self._denominator << (bits - SLACK)
                kept = {cycle: y - slack for cycle, y in node.multipliers.items() if y > slack}
            relaxation = type(relaxation)(self._magnified(kept, bits), self.order)

    # Multipliers are multiples of the denominator, which makes them short as fractions of `scale`.
    def _bits_to_hold(self, cost: int) -> int:
        return (cost // self._denominator).bit_length()

    def _magnified(self, kept: dict[Cycle, int], bits: int) -> list[list[float]]:
        """The residual costs of swaps as floats, cut off where they would dwarf the gap."""
        cap = self._denominator << bits
        swaps = swap_costs(residual_costs(self.costs, kept))
        return [[max(-cap, min(cap, swap)) / cap for swap in row] for row in swaps]

    def _with_duals(
        self, kept: dict[Cycle, int], suggestion: "Suggestion", bits: int
    ) -> dict[Cycle, int]:
        fine = min(DUAL, bits)
        unit, multipliers = self._denominator << (bits - fine), dict(kept)
        for cycle, units in suggestion.multipliers(2.0**-fine):
            if units > 0:
                multipliers[cycle] = kept.get(cycle, 0) + int(units) * unit
        return multipliers

    def _try_order(self, start: list[int]) -> None:
        order = improved(self._swaps, start)
        if (cost := cost_of(self.costs, order)) < self.best:
            self.order, self.best = order, cost

    def _try_multipliers(self, node: Node, multipliers: dict[Cycle, int]) -> None:
        if (bound := lower_bound(self.costs, multipliers, node.fixed)) > node.bound:
            node.multipliers, node.bound = multipliers, bound


def _common_denominator(matrix: Sequence[Sequence[Fraction]]) -> int:
    common = 1
    for denominator in {r.denominator for row in matrix for r in row}:
        common = math.lcm(common, denominator)
        require_within(
            len(matrix) ** 2 * common.bit_length(),
            MAX_COST_BITS,
            "bits in a majority cycle's probabilities over their common denominator",
        )
    return common


def _first_guess(swaps: Costs) -> list[int]:
    """The labels by their votes, except that a majority which lies on no cycle is followed."""
    reach = reachable([[b for b, swap in enumerate(row) if swap > 0] for row in swaps])
    return sorted(
        range(len(swaps)), key=lambda a: (-(reach[a] | 1 << a).bit_count(), -sum(swaps[a]))
    )


def first_free_pair(pairs: Iterable[Pair], fixed: Sequence[Pair]) -> Pair | None:
    """The first pair whose direction does not follow from the fixed ones by transitivity."""
    implied = set(fixed)
    for middle in {a for a, _ in fixed}:
        before = [a for a, b in implied if b == middle]
        after = [b for a, b in implied if a == middle]
        implied.update((a, b) for a in before for b in after)
    return next(((a, b) for a, b in pairs if not {(a, b), (b, a)} & implied), None)
