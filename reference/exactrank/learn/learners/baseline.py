"""The learner that ignores the attributes, which any other must beat."""

from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.base import Constant
from exactrank.learn.learners.readable import ReadableClassifier


class Baseline(ReadableClassifier):
    """The constant baseline: every row gets the class frequencies of the training rows."""

    _weak = True

    def _train(self, data: TrainingSet) -> Constant:
        return Constant(data.class_weights / data.weights.sum())
