"""The forest: its trees against the definition of a best cut, the whole against scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from exactrank import InvalidInputError, LimitError
from exactrank.data import Attribute, Features
from exactrank.learn import Forest
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.learners import forest

pytestmark = pytest.mark.filterwarnings("error")


def impurity(classes, counts):
    totals = [int(total) for total in np.bincount(classes, counts)]
    return sum(totals) - Fraction(sum(total**2 for total in totals), sum(totals))


def check_node(grove, node, values, classes, counts, tries_all):
    def after(left):
        return impurity(classes[left], counts[left]) + impurity(classes[~left], counts[~left])

    cuts = [column <= x for column in values.T for x in np.unique(column)[:-1]]
    if grove.attribute[node] < 0:
        assert len(set(classes)) == 1 or not cuts
        totals = np.bincount(classes, counts, minlength=grove.frequencies.shape[1])
        assert grove.frequencies[grove.target[node]] == pytest.approx(totals / totals.sum())
        return
    assert len(set(classes)) > 1
    column = values[:, grove.attribute[node]]
    left = column <= grove.threshold[node]
    if not left.all():
        rivals = cuts if tries_all else [column <= x for x in np.unique(column)[:-1]]
        assert after(left) == min(map(after, rivals))
        low, high = max(column[left]), min(column[~left])
        assert grove.threshold[node] == pytest.approx((low + high) / 2, abs=2e-6 * (high - low))
    for child, side in enumerate((left, ~left), start=grove.target[node]):
        if side.any():
            check_node(grove, child, values[side], classes[side], counts[side], tries_all)


@given(st.integers(0, 10**6), st.integers(1, 25), st.integers(2, 4), st.sampled_from([1, 3]))
def test_every_cut_is_a_best_one_and_every_leaf_is_final(seed, n, m, tried):
    rng = np.random.default_rng(seed)
    values = rng.integers([2, 3, 6], size=(n, 3)).astype(float)
    attributes = tuple(map(Attribute, "xyz"))
    data = TrainingSet(attributes, values, rng.integers(m, size=n), m, np.ones(n))
    rows = forest.DistinctRows.of(data)
    samples = rng.multinomial(2 * n, rows.shares, size=3)
    grove = forest._grow_grove(rows, samples, tried, rng)
    for root, counts in enumerate(samples):
        drawn = counts > 0
        check_node(grove, root, rows.values[drawn], rows.classes[drawn], counts[drawn], tried == 3)


def waves(rows, m, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    signal = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=rows) / 2
    return X, np.digitize(signal, np.linspace(-2, 2, m + 1)[1:-1])


@pytest.mark.parametrize("m", [2, 4])
def test_it_is_as_close_to_scikit_learns_forest_as_another_seed_of_that(m):
    (X, y), (queries, _) = waves(200, m), waves(300, m, seed=1)
    theirs, again = (
        RandomForestClassifier(150, random_state=seed).fit(X, y).predict_proba(queries)
        for seed in (0, 1)
    )
    ours = Forest(trees=150).fit(X, y).predict_proba(queries)
    assert np.abs(ours - theirs).mean() < 1.25 * np.abs(again - theirs).mean()


def test_the_model_depends_on_the_seed_but_not_on_units_row_order_or_batch(monkeypatch):
    X, y = waves(80, 3)
    X, queries = np.round(2 * X), np.round(2 * waves(200, 3, seed=1)[0])
    X[::7, 0] = queries[::5, 0] = np.nan
    model = Forest().fit(X, y)
    expected = model.predict_proba(queries)
    assert (Forest(seed=1).fit(X, y).predict_proba(queries) != expected).any()
    for unit in (0.1, 1e-200, 1e300):
        other = Forest().fit((X[::-1] + 3) * unit, y[::-1])
        assert (other.predict_proba((queries + 3) * unit) == expected).all()
    monkeypatch.setattr(forest, "CELLS_AT_ONCE", 1)
    assert model.predict_proba(queries[:9]) == pytest.approx(expected[:9], abs=1e-15)


def test_a_weight_counts_as_copies_of_the_row():
    X, y = waves(40, 2)
    copies = np.arange(40) % 4
    repeated = Forest().fit(X.repeat(copies, axis=0), y.repeat(copies)).predict_proba(X)
    assert (Forest().fit(X, y, copies).predict_proba(X) == repeated).all()


def test_rows_that_cannot_be_told_apart_give_their_weighted_frequencies():
    for X in ([[5, "u"]] * 2, Features((), np.empty((2, 0)))):
        model = Forest().fit(X, ["a", "c"], [3e20, 1e20], classes="abc")
        assert model.predict_proba(X)[0] == pytest.approx([3 / 4, 0, 1 / 4], abs=1e-3)


def test_nominal_values_and_gaps_are_learnt():
    cases = [[colour, size] for colour in ("a", "b", "c", "d", None) for size in (1, 2, None)]
    y = [int((colour in ("a", "c")) != (size is None)) for colour, size in cases]
    model = Forest().fit(cases * 20, y * 20)
    assert model.predict_proba(cases)[:, 1].tolist() == y


def test_a_gap_never_seen_in_training_goes_either_way():
    model = Forest(trees=400).fit([[0], [1]] * 20, [0, 1] * 20)
    assert model.predict_proba([[None]])[0] == pytest.approx([0.5, 0.5], abs=0.1)


def test_neighbouring_and_extreme_floats_are_parted():
    X = [[-1.7e308], [1.0], [np.nextafter(1, 2)], [1.7e308]]
    assert Forest().fit(X * 20, [0, 1, 0, 1] * 20).predict_proba(X)[:, 1].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "options", [{"trees": 0}, {"trees": 2.5}, {"attributes_per_split": 0}, {"seed": -1}]
)
def test_bad_parameters_are_named(options):
    with pytest.raises(InvalidInputError, match=f"{next(iter(options))} must be a whole number"):
        Forest(**options).fit([[0], [1]], [0, 1])


def test_too_much_work_is_refused(capped):
    done = capped("""
from exactrank import LimitError
from exactrank.learn import Forest
for trees, classes in (10**9, 2), (10**5, 2), (1, 20_000):
    try:
        Forest(trees=trees).fit([[0]] * 20_000, [i % classes for i in range(20_000)])
    except LimitError as error:
        print(str(error).partition(":")[0])
""")
    assert done.out.splitlines() == [
        "trees in a forest",
        "trees times rows times classes",
        "rows times classes for a forest",
    ]


def test_too_many_rows_are_refused():
    n = forest.MAX_FOREST_ROWS + 1
    data = TrainingSet((), np.empty((n, 0)), np.zeros(n, dtype=np.intp), 1, np.ones(n))
    with pytest.raises(LimitError, match="training rows for a forest"):
        Forest()._train(data)
