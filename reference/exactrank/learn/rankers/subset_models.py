"""The choice of RIC (HF section 6.2): a model trained on the rows of the labels that remain."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs import Mask
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.base import Learner, Model
from exactrank.learn.orders.choice import Choice

MAX_RIC_LABELS = 500
CACHED_MODELS = 4096


@dataclass(frozen=True)
class SubsetModels:
    """Models for subsets of the labels, trained when first needed. All m labels stay declared.

    The first `keep` are cached. One ranking or evaluation of a batch asks for each subset once.
    """

    learner: Learner
    data: TrainingSet
    keep: int = CACHED_MODELS
    kept: dict[bytes, Model] = field(default_factory=dict)

    def keep_first(self, model: Model) -> None:
        """Keep this as the model of all the labels that have rows."""
        self.kept[(self.data.class_weights > 0).tobytes()] = model

    def choice(self, values: Floats) -> Choice:
        """The choice for these encoded queries."""
        trainer = cache(lambda: self.learner._trainer(self.data))

        def probabilities(rows: Indices, labels: Mask) -> Floats:
            model, queries = self.kept.get(labels.tobytes()), values[rows]
            if model is None:
                training = np.flatnonzero(labels[self.data.classes])
                if len(self.kept) < self.keep:
                    model = self.kept[labels.tobytes()] = trainer()(training, None)
                else:
                    model = trainer()(training, queries)
            return model.probabilities(queries)

        return _by_subset(probabilities)

    def leave_one_out_choice(self, held_out: Indices) -> Choice:
        """The choice for training rows, each left out in turn, while its own label remains."""

        def probabilities(rows: Indices, labels: Mask) -> Floats:
            _ = self.data.sorted_rows  # every subset inherits this order
            kept = labels[self.data.classes]
            within = (np.cumsum(kept) - 1)[held_out[rows]]
            return self.learner._leave_one_out(self.data.subset(kept), within)

        return _by_subset(probabilities)


def _by_subset(probabilities: Callable[[Indices, Mask], Floats]) -> Choice:
    """Ask once for each distinct subset, with all the rows that have reached it."""

    def choice(rows: Indices, subsets: Mask) -> Floats:
        groups: dict[bytes, list[int]] = {}
        for k, subset in enumerate(subsets):
            groups.setdefault(subset.tobytes(), []).append(k)
        p = np.empty(subsets.shape)
        for _, group in sorted(groups.items()):  # like subsets in a row, for `_trainer` to gain by
            p[group] = probabilities(rows[group], subsets[group[0]])
        return p

    return choice
