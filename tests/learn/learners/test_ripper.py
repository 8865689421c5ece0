import csv
import math

import numpy as np
import pytest

from exactrank.errors import InvalidInputError
from exactrank.learn.learners import ripper
from exactrank.learn.learners.ripper import (
    Condition,
    Grower,
    Ripper,
    Table,
    _ascending,
    data_length,
    rule_length,
    subset_length,
)
from tests.learn.learners.samples import awkward, training_set, uci


def test_description_lengths_by_hand():
    assert subset_length(4, 1, 1 / 4) == pytest.approx(2 + 3 * math.log2(4 / 3))
    assert subset_length(4, 0, 0) == subset_length(4, 4, 1) == 0
    assert rule_length(0, 8) == 0
    assert rule_length(1, 2) == 1
    assert rule_length(4, 8) == (2 + 2 + 8) / 2
    assert data_length(5, 2, 1, 1, 1 / 2) == pytest.approx(3 + 5 * math.log2(5) - 8 + 2)
    assert data_length(2, 5, 1, 2, 1 / 6) == pytest.approx(3 + 2 + 5)


def gain(table, condition, rows, positive):
    weights = table.weights * rows
    left = weights * condition.holds(table.columns[condition.column])
    p, t = left @ positive, left.sum()
    return p * math.log2((p + 1) / (t + 1) * (weights.sum() + 1) / (weights @ positive + 1)), p


def every_condition(data):
    for j, attribute in enumerate(data.attributes):
        for value in np.unique(data.values[:, j][~np.isnan(data.values[:, j])]):
            for sign in ["="] if attribute.nominal else ["<=", ">="]:
                yield Condition(j, sign, value)


def assert_grows_by_greatest_gain(data, rows, conditions):
    table = Table(data)
    positive = table.classes == 0
    rule = list(Grower(table, table.pack(positive)).grow((), np.flatnonzero(rows)))
    for added in rule:
        best = max(gain(table, other, rows, positive)[0] for other in conditions)
        achieved, p = gain(table, added, rows, positive)
        assert achieved >= best - 1e-9
        assert achieved > 0
        assert p >= 2
        rows = rows & added.holds(table.columns[added.column])
    best, p = max((gain(table, other, rows, positive) for other in conditions), default=(0, 0))
    assert best < 1e-9 or p < 2
    return len(rule)


@pytest.mark.parametrize("many_values", [0, 1000])
def test_growing_adds_a_condition_of_greatest_gain_until_there_is_none(monkeypatch, many_values):
    monkeypatch.setattr(ripper, "MANY_VALUES", many_values)
    lengths = []
    for data in map(awkward, range(60)):
        rows = np.arange(len(data)) % 3 > 0
        lengths.append(assert_grows_by_greatest_gain(data, rows, list(every_condition(data))))
    assert max(lengths) >= 3


def test_a_search_in_blocks_finds_the_same_rules(monkeypatch):
    sets = [awkward(seed, most_rows=200) for seed in range(24) if seed % 4 < 3]  # whole weights
    expected = [Ripper()._train(data).rules for data in sets]
    monkeypatch.setattr(ripper, "MANY_VALUES", 0)
    assert [Ripper()._train(data).rules for data in sets] == expected


def test_growing_on_a_few_rows_of_many():
    rng = np.random.default_rng(0)
    data = training_set(rng.random((3000, 3)), rng.integers(0, 2, 3000))
    rows, columns = np.arange(3000) % 50 == 0, Table(data).columns
    conditions = [
        Condition(j, sign, v) for j in range(3) for v in columns[j, rows] for sign in ("<=", ">=")
    ]
    assert assert_grows_by_greatest_gain(data, rows, conditions) >= 2


def test_finds_a_planted_concept_through_noise():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 5, (1500, 6))
    concept = ((X[:, 0] >= 3) & (X[:, 1] <= 1)) | ((X[:, 2] >= 4) & (X[:, 3] >= 3))
    fitted = Ripper().fit(X, concept ^ (rng.random(1500) < 0.05))
    assert sorted(map(len, fitted.model_.rules)) == [0, 2, 2]
    assert (fitted.predict(X) == concept).all()


def test_learns_next_to_nothing_from_noise():
    rng = np.random.default_rng(0)
    fitted = Ripper().fit(rng.random((600, 5)), rng.random(600) < 0.2)
    assert fitted.model_.counts[-1].sum() > 570


def test_rarest_class_first_and_frequencies_of_first_matches():
    X, y = [["u"]] * 6 + [["v"]] * 10 + [["w"]] * 20, list("b" * 6 + "c" * 9 + "a" * 21)
    fitted = Ripper().fit(X, y)
    assert str(fitted).splitlines() == [
        "if x0 = u: b (6 of 6)",
        "if x0 = v: c (9 of 10)",
        "otherwise: a (20 of 20)",
    ]
    assert fitted.predict_proba([["v"], [None]]).tolist() == [[0.1, 0, 0.9], [1, 0, 0]]


def test_two_rows_give_the_class_frequencies():
    assert Ripper().fit([[0], [1]], ["a", "b"]).predict_proba([[0]]).tolist() == [[0.5, 0.5]]


def test_the_seed_decides(shared):
    data = uci(shared, "glass")
    first, again, other = (Ripper(seed=seed)._train(data).rules for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", [-1, 0.5, None])
def test_refuses_a_bad_seed(seed):
    with pytest.raises(InvalidInputError, match="seed must be a whole number"):
        Ripper(seed=seed).fit([[0], [1]], [0, 1])


def test_leave_one_out_equals_retraining():
    for seed in range(4):
        rows = np.arange(len(awkward(seed)))
        fresh = [Ripper()._train(awkward(seed).without(row)) for row in rows]  # never presorted
        data = awkward(seed)
        expected = [fresh[row].probabilities(data.values)[row] for row in rows]
        np.testing.assert_array_equal(Ripper()._leave_one_out(data, rows), expected)


def test_a_list_for_some_queries_is_shorter_and_answers_them_as_the_whole_list_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    data = training_set(X, np.digitize(X[:, 0] + rng.normal(size=300) / 3, [-1, -0.3, 0.3, 1]))
    whole, lengths = Ripper()._train(data), []
    for queries in np.split(data.values[:24], 12):
        part = Ripper()._train_for(data, queries)
        assert (part.probabilities(queries) == whole.probabilities(queries)).all()
        lengths.append(len(part.rules))
    assert min(lengths) < max(lengths) == len(whole.rules)


def test_the_fast_sort_orders_even_neighbouring_floats():
    keys = np.random.default_rng(0).random(2000) * 26
    for each in (keys, np.append(np.nextafter(keys[:5], 27), keys)):
        assert (np.diff(each[_ascending(each)]) > 0).all()


@pytest.mark.parametrize("name", ["iris", "zoo"])
def test_position_error_is_within_six_percent_of_wekas(shared, name):
    with (shared / "expected" / "table1-weka.csv").open() as file:
        (expected,) = (row[3] for row in csv.reader(file) if row[:3] == [name, "Ripper", "PR"])
    data = uci(shared, name)
    p = Ripper()._leave_one_out(data, np.arange(len(data)))
    own = np.take_along_axis(p, data.classes[:, None], axis=1)
    mid_rank = (p > own).sum(axis=1) + ((p == own).sum(axis=1) + 1) / 2
    assert mid_rank.mean() == pytest.approx(float(expected), rel=0.06)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("many_values", [0, 1000])
def test_growing_ends_when_rounded_weights_show_a_false_gain(monkeypatch, many_values):
    monkeypatch.setattr(ripper, "MANY_VALUES", many_values)
    for seed in range(60):
        data = awkward(seed, most_rows=25)
        data.weights *= 10.0 ** np.random.default_rng(seed).integers(-20, 20, len(data))
        assert all(len(set(rule)) == len(rule) for rule in Ripper()._train(data).rules)
