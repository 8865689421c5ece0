"""The rankers, and their names as strategies in `evaluate` and on the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from exactrank.data import Dataset, Floats, Indices, Preferences
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.estimator import require_one_of
from exactrank.learn.rankers.base import Ranker
from exactrank.learn.rankers.from_classes import MAX_RIC_LABELS, PR, RIC
from exactrank.learn.rankers.orders import hard_votes, soft_votes
from exactrank.learn.rankers.pair_models import MAX_PAIRWISE_LABELS
from exactrank.learn.rankers.pairwise import RPC, OneVsOne
from exactrank.learn.ties import TIE_RULES, TieRule, ahead_by_probability, labels_ahead

StrategyName: TypeAlias = Literal[
    "pr", "ric", "ric-p", "rpc", "ovo", "borda", "weighted-voting", "copeland"
]
ALIASES = {"borda": "rpc", "weighted-voting": "rpc", "copeland": "ovo"}


@dataclass(frozen=True)
class Strategy:
    """A way from a base learner to rankings."""

    summary: str
    classifier: Callable[..., Ranker]
    ranker: Callable[..., Ranker] | None
    """The estimator for ranked targets, if it has a model for each pair of labels."""
    max_labels: int | None
    ahead: Callable[[Floats], Indices] | None = None
    """How it sorts by probabilities or relations, as in `labels_ahead`; None if it iterates."""

    @property
    def pairwise(self) -> bool:
        """Whether it has a model for each pair of labels."""
        return self.ranker is not None

    @property
    def uses_costs(self) -> bool:
        """Whether it chooses by probabilities, which can be set against costs. Votes cannot."""
        return self.ahead is None or not self.pairwise


def _pairwise(summary: str, count: Callable[[Floats], Floats] | None, **options: Any) -> Strategy:
    ahead = None if count is None else lambda r: labels_ahead(count(r), relative=False)
    estimators = partial(OneVsOne, **options), partial(RPC, **options)
    return Strategy(summary, *estimators, MAX_PAIRWISE_LABELS, ahead)


STRATEGIES = {
    "pr": Strategy("sort by probability", PR, None, None, ahead_by_probability),
    "ric": Strategy("iterated choice", RIC, None, MAX_RIC_LABELS),
    "ric-p": _pairwise("its pairwise form", None, votes="soft", loss="position"),
    "rpc": _pairwise("soft votes", soft_votes, votes="soft"),
    "ovo": _pairwise("hard votes", hard_votes, votes="hard"),
}


def strategy_named(text: str) -> str:
    """The key in `STRATEGIES` of a name or an alias, in any case and with `_` for `-`."""
    name = str(text).lower().replace("_", "-")
    if (name := ALIASES.get(name, name)) not in STRATEGIES:
        raise InvalidInputError(f"there is no strategy {text!r}; use {', '.join(STRATEGIES)}")
    return name


def require_suitable(dataset: Dataset, name: str, ties: tuple[TieRule, ...]) -> None:
    """Refuse a strategy or a tie rule that does not suit the data set's target."""
    for rule in ties:
        require_one_of(rule, "ties", TIE_RULES)
    if limit := STRATEGIES[name].max_labels:
        require_within(len(dataset.labels), limit, f"labels for {name}")
    if isinstance(dataset.target, Preferences):
        if not STRATEGIES[name].pairwise:
            raise InvalidInputError(
                f"{name} learns from one class a row, but the target is a ranking; "
                "use the strategy rpc, ovo or ric-p"
            )
        if "frequency" in ties:
            raise InvalidInputError("ties by frequency need classes, but the target is a ranking")
