"""Evaluation, with all its shortcuts, against retraining from nothing for every row and subset."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from exactrank.data import Preferences
from exactrank.errors import InvalidInputError, LimitError
from exactrank.formats import parse_preferences, read_dataset
from exactrank.learn import C45, NaiveBayes, Ripper, Stump, arrays, evaluate
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.inputs.targets import weak_preferences
from exactrank.learn.rankers import STRATEGIES
from exactrank.learn.rankers.pair_models import PairModels, leave_one_out_relations
from exactrank.learn.validation import experiment as protocols
from exactrank.learn.validation.evaluation import run_experiments
from exactrank.learn.validation.experiment import Experiment, Settings, folds
from tests.learn.toy_learners import Prior, only_classes, random_classes


class Definition:
    """The strategies for one query, written from the paper with nothing but `fit`."""

    def __init__(self, learner, train, query):
        self.learner, self.train, self.query = learner, train, query
        self.m = len(train.labels)
        self.frequency = np.bincount(train.target.codes, train.weights, self.m)
        self.fitted, self.scores = cache(self.fitted), cache(self.scores)

    def fitted(self, labels, declared):
        part = self.train[np.isin(self.train.target.codes, labels)]
        model = self.learner().fit(part.features, part.target.codes, part.weights, classes=declared)
        return model.predict_proba(self.query)[0]

    def duel(self, i, j):
        if i > j:
            return 1 - self.duel(j, i)
        if self.frequency[i] and self.frequency[j]:
            return self.fitted((i, j), (i, j))[0]
        return 0.5 if self.frequency[i] == self.frequency[j] else float(self.frequency[i] > 0)

    def retrained(self, labels):
        seen = tuple(label for label in labels if self.frequency[label])
        p = self.fitted(seen, range(self.m)) if seen else None
        return {label: p[label] if label in seen else -1 for label in labels}

    def scores(self, strategy, labels):
        everything = tuple(range(self.m))
        if strategy == "pr":
            return dict(enumerate(self.fitted(everything, everything)))
        if strategy == "ric":
            return self.retrained(labels)
        among = labels if strategy == "ric-p" else everything
        r = np.array([[self.duel(i, j) if i != j else 0 for j in among] for i in among])
        if strategy == "ric-p":
            equations = np.diag(len(r) - 1 - r.sum(axis=1)) - r
            system = np.vstack([equations, np.ones(len(r))])
            return dict(zip(among, np.linalg.lstsq(system, np.eye(len(r) + 1)[-1])[0], strict=True))
        votes = r if strategy == "rpc" else np.sign(np.round(r - r.T, 9))
        return dict(enumerate(votes.sum(axis=1) + self.m))

    def positions(self, strategy, ties, target):
        @cache
        def walk(labels):
            scores = self.scores(strategy, labels)
            top = max(scores[label] for label in labels)
            tied = [label for label in labels if scores[label] >= top - 1e-9 * abs(top)]
            if ties == "frequency":
                tied = [max(tied, key=lambda label: self.frequency[label])]
            rest = [tuple(other for other in labels if other != label) for label in tied]
            found = [[0, *walk(r)] if target in r else [1] + [0] * len(r) for r in rest]
            return np.mean(found, axis=0)

        return walk(tuple(range(self.m)))


def by_definition(dataset, learner, protocol):
    """The C-distribution for each strategy and tie rule."""
    totals = {(s, ties): 0 for s in STRATEGIES for ties in ("coin", "frequency")}
    for fold in folds(protocol, dataset, 0):
        for row in fold.test:
            trains = dataset.weights > 0
            trains[row if protocol == "loo" else fold.test] = False
            definition = Definition(learner, dataset[trains], dataset.features[[row]])
            for key in totals:
                found = definition.positions(*key, dataset.target.codes[row])
                totals[key] += dataset.weights[row] * found
    return {key: np.cumsum(total) / total.sum() for key, total in totals.items()}


@pytest.mark.parametrize(
    ("learner", "protocol", "weighted"),
    [
        (Stump, "loo", False),
        (Stump, "loo", True),
        (NaiveBayes, "loo", True),
        (C45, "loo", False),
        (Ripper, "loo", False),
        (Stump, "kfold:3", True),
        (C45, "split:11", False),
    ],
)
def test_every_strategy_equals_its_definition(learner, protocol, weighted, monkeypatch):
    monkeypatch.setattr(protocols, "MIN_ROWS_PER_PART", 7)
    monkeypatch.setattr(arrays, "CELLS_PER_BLOCK", 200)
    dataset, shared = random_classes(1 + weighted, weighted=weighted), learner()
    experiments = [
        Experiment(dataset, Settings(shared, strategy, protocol, ("coin", "frequency")))
        for strategy in STRATEGIES
    ]
    results = dict(zip(STRATEGIES, run_experiments(experiments), strict=True))
    for (strategy, ties), c in by_definition(dataset, learner, protocol).items():
        result = results[strategy][ties]
        assert result.c_distribution == pytest.approx(c), (strategy, ties)
        assert result.position_error == pytest.approx(1 + sum(1 - c))
        assert (result.c_distribution[-1], result.sampled_rows) == (1, 0)


def test_leave_one_out_relations_of_preferences_equal_retraining():
    dataset, rng = random_classes(3), np.random.default_rng(0)
    positions = np.where(rng.random((20, 4)) < 0.6, np.nan, rng.integers(1, 4, (20, 4)))
    before = weak_preferences(Preferences.from_positions(tuple("abcd"), positions))
    assert (before & before.transpose(0, 2, 1)).any()  # ties, whose two halves leave together
    features = dataset.features
    data = TrainingSet.of(features, before, np.arange(4), dataset.weights)
    ((_, found),) = leave_one_out_relations(Stump(), data, np.arange(20))
    for row in range(20):
        models = PairModels.train(Stump(), data.without(row))
        assert found[row] == pytest.approx(models.relations(data.values[[row]])[0])


def test_leave_one_out_ric_p_retrains_only_the_pairs_that_saw_the_row():
    learner, m, n = Prior(), 5, 15
    evaluate(only_classes(list(range(m)) * 3, m), learner, "ric-p", protocol="loo")
    assert len(learner.trained) == len(list(combinations(range(m), 2))) + n * (m - 1)


def test_ric_stops_at_the_true_label_and_trains_each_subset_once():
    learner, train = Prior(), [0] * 4 + [1] * 3 + [2] * 2 + [3]
    result = evaluate(only_classes([*train, 0, 1, 1], 4), learner, "ric", protocol="split:10")
    assert [set(classes) for classes in learner.trained] == [{0, 1, 2, 3}, {1, 2, 3}]
    assert result.position_error == pytest.approx(5 / 3)


@pytest.mark.parametrize("strategies", [("pr", "ric"), ("ric-p", "rpc", "ovo")])
def test_strategies_share_their_models(strategies):
    dataset, learner = only_classes([0, 0, 1, 0, 0], 2), Prior()
    run_experiments([Experiment(dataset, Settings(learner, s, "split:3")) for s in strategies])
    assert len(learner.trained) == 1


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_class_with_one_row_and_one_with_none_tie_for_last(strategy):
    # The rows of class 1 come first. Left out, the row of class 2 ties with class 0: place 2.5.
    result = evaluate(only_classes([1, 1, 1, 2], 3), Prior(), strategy, protocol="loo")
    assert result.c_distribution == (0.75, 0.875, 1)
    assert result.position_error == 5.5 / 4


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_one_label_is_always_first(strategy):
    assert evaluate(only_classes([0, 0], 1), Stump(), strategy, protocol="loo").position_error == 1


def test_frequency_counts_training_rows_only():
    class Level(Prior):
        def _train(self, data):
            return super()._train(data.with_classes(np.arange(len(data)) % 2, 2).subset([0, 1]))

    dataset = only_classes([0, 0, 1, 1], 2)
    assert evaluate(dataset, Level(), "pr", protocol="loo").position_error == 1.5
    assert evaluate(dataset, Level(), "pr", protocol="loo", ties="frequency").position_error == 2


@pytest.mark.parametrize("strategy", ["ric", "ric-p"])
def test_sampled_rows_do_not_depend_on_how_the_work_is_divided(strategy, monkeypatch):
    options = {"protocol": "loo", "tie_budget": 0}
    dataset = only_classes([0, 1, 2, 3] * 3 + [4] * 5 + [5] * 2, 6)
    whole = evaluate(dataset, Stump(), strategy, **options)
    monkeypatch.setattr(protocols, "MIN_ROWS_PER_PART", 3)
    with ThreadPoolExecutor(2) as executor:
        divided = evaluate(dataset, Stump(), strategy, executor=executor, **options)
    assert whole.sampled_rows == divided.sampled_rows > 0
    assert whole.c_distribution == pytest.approx(divided.c_distribution, abs=1e-15)


def test_k_fold_is_a_stratified_partition_that_follows_the_seed():
    dataset = only_classes([0] * 12 + [1] * 8 + [2], 3)
    tests = [fold.test for fold in folds("kfold:4", dataset, 0)]
    assert sorted(np.concatenate(tests)) == list(range(21))
    assert all(np.bincount(dataset.target.codes[t]).tolist()[:2] == [3, 2] for t in tests)
    assert not np.array_equal(tests[0], folds("kfold:4", dataset, 1)[0].test)


def test_taught_preferences_train_and_the_true_ones_score():
    dataset = only_classes([0] * 4, 2)
    truth, taught = (
        Preferences.from_positions(("a", "b"), np.tile(positions, (4, 1)))
        for positions in ([1.0, 2.0], [2.0, 1.0])
    )
    dataset, settings = replace(dataset, target=truth), Settings(Stump(), "rpc", "loo")
    results = run_experiments(
        [Experiment(dataset, settings), Experiment(dataset, settings, taught)]
    )
    assert [result["coin"].kendall_tau for result in results] == [1, -1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "kfold"}, "loo, kfold:K or split:N"),
        ({"protocol": "kfold:1"}, "kfold:1"),
        ({"protocol": "kfold:21"}, "needs 21 rows"),
        ({"protocol": "split:0"}, "split:0"),
        ({"protocol": "split:20"}, "rows to test"),
        ({"ties": "first"}, "'coin' or 'frequency'"),
        ({"seed": -1}, "seed must be"),
        ({"tie_budget": 1.5}, "tie_budget must be"),
        ({"strategy": "best"}, "no strategy 'best'"),
        ({"learner": Stump}, r"write Stump\(\)"),
        ({"learner": "stump"}, "not a learner"),
        ({"dataset": [[1]]}, "given a list"),
        ({"dataset": only_classes([0], 2)}, "2 rows or more"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(InvalidInputError, match=message):
        evaluate(**{"dataset": random_classes(0), "learner": Stump(), "strategy": "pr"} | options)


def test_a_data_set_made_by_hand_is_checked():
    data = only_classes([0, 0, 1, 1], 2)
    infinite = replace(data.features, values=np.array([[1], [np.inf], [3], [4]]))
    for change, error, message in (
        ({"features": infinite}, InvalidInputError, "row 1"),
        ({"weights": np.array([1, -1, np.nan, 1])}, InvalidInputError, "weights"),
        ({"target": data.target[:3]}, InvalidInputError, "4 rows, but y has 3"),
        ({"weights": np.full(4, 1e308)}, LimitError, "1e.308.*1e.100"),
    ):
        with pytest.raises(error, match=message):
            evaluate(replace(data, **change), Stump(), "pr", protocol="loo")


def test_each_folds_figure_is_that_of_its_own_split():
    data, costs = random_classes(2, weighted=True), dict(zip("abcdef", range(1, 7), strict=True))
    for protocol in ("kfold:3", "loo"):
        parts = [fold.test for fold in folds(protocol, data, 0)]
        tests = parts if protocol != "loo" else np.sort(np.concatenate(parts))[:, None]
        alone = [
            evaluate(
                data[np.r_[np.setdiff1d(range(20), test), test]],
                Stump(),
                "ric",
                protocol=f"split:{20 - len(test)}",
                costs=costs,
            )
            for test in tests
        ]
        found, errors = (
            evaluate(data, Stump(), "ric", protocol=protocol, costs=costs),
            [x.position_error for x in alone],
        )
        assert found.folds == pytest.approx(errors)
        assert found.spread == pytest.approx(np.std(errors, ddof=1))
        assert found.search_cost_folds == pytest.approx([x.search_cost for x in alone])
        assert alone[0].spread is None


def test_a_fold_that_orders_nothing_has_no_figure():
    target = parse_preferences(["a>b", "", "a>b", "a>b", "b>a"])
    found = evaluate(
        replace(only_classes([0] * 5, 1), target=target), Stump(), "rpc", protocol="loo"
    )
    assert (found.folds, found.spread, found.search_cost_folds) == ((1, None, 1, 1, -1), 1, ())


def test_many_labels_in_few_pairs_take_little_memory(capped, tmp_path):
    rows = "".join(f"{k % 7},a{k % 500}>a{(k + 1 + k // 500) % 500}\n" for k in range(2000))
    (tmp_path / "wide.csv").write_text("x,order\n" + rows)
    words = ["evaluate", "wide.csv", "--learner", "stump", "--strategy", "rpc", "--json"]
    assert len(capped([*words, "--protocol", "split:1990"], megabytes=1000).json["labels"]) == 500


@pytest.mark.parametrize(("name", "target"), [("faults", "fault"), ("drinks", None)])
def test_a_data_frame_is_evaluated_as_its_file(name, target):
    path = Path(__file__).parents[2] / f"docs/examples/{name}.csv"
    from_frame = evaluate(pd.read_csv(path), Stump(), "rpc", target=target, protocol="kfold:3")
    assert from_frame == evaluate(read_dataset(path), Stump(), "rpc", protocol="kfold:3")
    with pytest.raises(InvalidInputError, match="target='x'"):
        evaluate(read_dataset(path), Stump(), "rpc", target="x")
