"""The experiment of HF section 7: the cells of Table 1, and the sign tests of Table 2."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from exactrank.experiments.table1_paper import TABLE_1, TABLE_2, printed_error
from exactrank.learn.rankers.orders import TIE_BUDGET
from exactrank.learn.ties import TIE_RULES, TieRule
from exactrank.learn.validation.evaluation import Evaluation

LEARNER_NAMES = ("c45", "ripper", "naive-bayes", "stump")
STRATEGY_NAMES = ("pr", "ric", "ric-p")
LETTER_PROTOCOL = "split:16000"
DECIMALS = 3
WEKA_GAP = 1e-5
"""The `least_gap` of the paper's C4.5. It matters for glass and segment."""


@dataclass(frozen=True)
class Plan:
    """How a cell is computed."""

    protocol: str
    tie_budget: int = TIE_BUDGET


SLOW_CELLS = {
    ("abalone", "c45", "pr"): Plan("kfold:10"),
    ("abalone", "c45", "ric"): Plan("kfold:10", tie_budget=0),
    ("abalone", "ripper", "pr"): Plan("kfold:10"),
    ("abalone", "ripper", "ric"): Plan("kfold:10", tie_budget=0),
    ("abalone", "ripper", "ric-p"): Plan("kfold:10"),
    ("letter", "c45", "ric"): Plan(LETTER_PROTOCOL, tie_budget=0),
    ("letter", "ripper", "ric"): Plan(LETTER_PROTOCOL, tie_budget=0),
}
"""The cells that would take over five minutes of one core, and the cheaper way to each.

A budget of 0 flips a coin at each tie, as the paper does, instead of training for every outcome.
"""


@dataclass(frozen=True)
class Cell:
    """Our figure for one data set, learner, strategy and tie rule."""

    dataset: str
    learner: str
    strategy: str
    ties: TieRule
    plan: Plan
    result: Evaluation
    reordered: bool = False
    """Whether a split has other test rows than the paper's, since the file has another order."""

    @property
    def error(self) -> float:
        """The mean position of the true label."""
        assert self.result.position_error is not None
        return self.result.position_error

    @property
    def paper(self) -> float | None:
        """The paper's figure, if it has one."""
        return printed_error(self.dataset, self.learner, self.strategy)

    @property
    def as_in_paper(self) -> bool:
        """Whether the rows were held out as the paper did."""
        papers = plan_of(self.dataset, self.learner, self.strategy, "loo")
        return self.plan.protocol == papers.protocol and not self.reordered


def strategies_of(learner: str) -> tuple[str, ...]:
    """The paper gives naive Bayes with PR alone, since retraining it hardly changes an order."""
    return ("pr",) if learner == "naive-bayes" else STRATEGY_NAMES


def plan_of(dataset: str, learner: str, strategy: str, protocol: str) -> Plan:
    """The plan of a cell. letter keeps its split; "auto" is loo, except in the slow cells."""
    if protocol == "auto":
        usual = plan_of(dataset, learner, strategy, "loo")
        return SLOW_CELLS.get((dataset, learner, strategy), usual)
    return Plan(LETTER_PROTOCOL if dataset == "letter" else protocol)


@dataclass(frozen=True)
class Contest:
    """An entry of Table 2: on how many data sets `strategy` has a lower error than `rival`."""

    learner: str
    strategy: str
    rival: str
    rival_ties: TieRule
    wins: int
    losses: int
    draws: int

    @property
    def paper(self) -> tuple[int, int] | None:
        """The paper's wins and losses over all 18 data sets, if it has them and ours are too."""
        if self.wins + self.losses + self.draws < len(TABLE_1):
            return None
        return TABLE_2.get((self.learner, self.strategy, self.rival))


def sign_test(wins: int, losses: int) -> tuple[Fraction, Fraction]:
    """Exact p-values under a fair coin: of at least this many wins, and two-sided."""
    n = wins + losses

    def at_least(k: int) -> Fraction:
        return Fraction(sum(comb(n, i) for i in range(k, n + 1)), 2**n)

    return at_least(wins), min(Fraction(1), 2 * at_least(max(wins, losses)))


def contests(cells: Sequence[Cell]) -> Iterator[Contest]:
    """Table 2, with PR under each tie rule. Errors are compared as printed, to three decimals."""
    for learner in dict.fromkeys(cell.learner for cell in cells):
        own = [cell for cell in cells if cell.learner == learner]
        for strategy, rival in (("ric", "pr"), ("ric-p", "pr"), ("ric-p", "ric")):
            ours = _errors(cell for cell in own if cell.strategy == strategy)
            for rule in TIE_RULES:
                theirs = _errors(c for c in own if (c.strategy, c.ties) == (rival, rule))
                gaps = [theirs[name] - ours[name] for name in ours if name in theirs]
                if gaps:
                    wins, losses = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
                    yield Contest(learner, strategy, rival, rule, wins, losses, gaps.count(0))


def _errors(cells: Iterable[Cell]) -> dict[str, float]:
    return {cell.dataset: round(cell.error, DECIMALS) for cell in cells}
