"""Choosing by probability over cost, and the search cost, against the exact layer."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import exactrank as er
from exactrank import InvalidInputError, Ranking
from exactrank.formats import read_dataset
from exactrank.formats.dataset import costs_in
from exactrank.formats.reading import opened
from exactrank.learn import (
    PR,
    RIC,
    RICP,
    RPC,
    Baseline,
    NaiveBayes,
    OneVsOne,
    Stump,
    evaluate,
    exact_relation,
    scorer,
)
from exactrank.learn.rankers.orders import iterated_search, ric_p_orders
from exactrank.learn.ties import TieBreaker, sorted_search
from exactrank.oracle import CheckFailedError, check
from tests.learn.toy_learners import only_classes, random_classes

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
COSTS = dict(zip("abcdef", (4, 1, 2, 2, 3, 1), strict=True))


def coupled_votes(learner, **options):
    return OneVsOne(learner, votes="soft", loss="position", **options)


def exact_choice(relation, costs):
    def choose(remaining):
        p = er.couple(relation.restricted_to(remaining))
        ratios = {label: p.probability(label) / costs[label] for label in remaining}
        return [label for label in remaining if ratios[label] == max(ratios.values())]

    return er.iterated_choice(relation.labels, choose)


@pytest.mark.parametrize("ranker", [PR, RIC, RICP, coupled_votes])
def test_with_true_probabilities_the_order_has_the_least_search_cost(ranker):
    rng = np.random.default_rng(0)
    for seed in range(12):
        counts, costs = (
            dict(zip("abcd", rng.integers(1, 5, 4).tolist(), strict=True)) for _ in "pc"
        )
        p = er.Distribution.from_weights(counts)
        risks = {
            order: sum(share * er.search_cost(order, x, costs) for x, share in p.items())
            for order in er.all_rankings("abcd")
        }
        fitted = ranker(Baseline(), costs=costs, seed=seed)
        fitted.fit([[0]] * 4, list(counts), list(counts.values()))
        (found,), optima = fitted.predict_ranking([[0]]), er.sort_by_probability_over_cost(p, costs)
        assert found in optima
        assert risks[found] == min(risks.values())
        assert bool(fitted.predict_with_ties([[0]])[0].tied) == (optima.count > 1)


def test_ric_p_with_costs_is_iterated_choice_on_the_exact_relation():
    data = read_dataset(EXAMPLES / "faults.csv")
    costs = {x: int(c) for x, c in costs_in(opened(EXAMPLES / "costs.csv")(), data.labels).items()}
    fitted, queries = (
        RICP(NaiveBayes(), costs=costs).fit(data.features, data.target),
        data.features[:20],
    )
    for order, matrix in zip(
        fitted.predict_ranking(queries), fitted.predict_relation(queries), strict=True
    ):
        assert order in exact_choice(exact_relation(fitted.classes_, matrix), costs)


def oracle_verdict(ranker, *, heeded):
    """The top label of a random ranking is the fault; the oracle knows the cheapest searches."""
    costs = dict(enumerate((4, 1, 2, 2, 3)))

    def loss(predicted, true):
        return er.search_cost(predicted, true.order[0], {x: costs[x] for x in true.order})

    def order(rankings, probabilities):
        fitted = ranker(Baseline(), costs=costs if heeded else None)
        faults, labels = [ranking[0] for ranking in rankings], range(len(rankings[0]))
        fitted.fit([[0]] * len(faults), faults, probabilities, classes=labels)
        return fitted.predict_ranking([[0]])[0].order

    return check(order, "risk_minimizers", loss=loss, max_labels=4).status


@pytest.mark.parametrize("ranker", [PR, RIC, RICP, coupled_votes])
def test_the_oracle_passes_the_cost_sensitive_orders(ranker):
    assert oracle_verdict(ranker, heeded=True) == "passed"


def test_the_oracle_fails_an_order_that_ignores_the_costs():
    with pytest.raises(CheckFailedError):
        oracle_verdict(PR, heeded=False)


def test_the_labels_of_a_file_take_their_costs_from_numbers():
    data, costs = only_classes([0, 1, 0], 2), {0: 5, 1: 1}
    assert evaluate(data, Baseline(), "pr", protocol="split:2", costs=costs).search_cost == 6


def test_the_oracle_passes_the_search_costs_and_ric_p_at_equal_costs():
    coins, options = TieBreaker.for_rows(0, np.arange(1)), {"arrays": True, "max_labels": 8}

    def by_sorting(order, target, costs):
        return sorted_search(order.argsort()[None], np.array([target]), coins, costs).costs[0]

    def by_choosing(order, target, costs):
        p, seen = 1 / (1 + order.argsort()[None]), np.ones((1, len(order)), bool)
        return iterated_search(lambda *_: p, seen, np.array([target]), coins, 0, costs).costs[0]

    def ric_p(relation):
        return ric_p_orders(relation[None], coins, costs=np.full(len(relation), 3.0))[0]

    assert check(by_sorting, "search_cost", **options).status == "passed"
    assert check(by_choosing, "search_cost", **options).status == "passed"
    assert check(ric_p, "ric_p", **options).status == "passed"


@pytest.mark.parametrize("strategy", ["pr", "ric", "ric-p", "rpc", "ovo"])
def test_evaluate_averages_the_search_cost_over_the_tied_orders(strategy):
    counts, costs = (
        {"0": 2, "1": 2, "2": 1, "3": 0, "4": 0},
        {"0": 2, "1": 2, "2": 1, "3": 5, "4": 7},
    )
    votes = strategy in ("rpc", "ovo")
    optima = er.Optima.from_scores(
        {x: Fraction(n, 1 if votes else costs[x]) for x, n in counts.items()}
    )
    for target in range(5):
        data = only_classes([0, 0, 1, 1, 2, target], 5)
        found = evaluate(data, Baseline(), strategy, protocol="split:5", costs=costs)
        mean = sum(er.search_cost(order, str(target), costs) for order in optima) / optima.count
        assert found.search_cost == pytest.approx(mean)


@pytest.mark.parametrize(("ranker", "name"), [(PR, "pr"), (RIC, "ric"), (RICP, "ric-p")])
def test_evaluate_and_the_scorer_give_the_cost_of_the_predicted_rankings(ranker, name):
    data = random_classes(4, weighted=True)
    train, test = data[:10], data[10:]
    fitted = ranker(Stump(), costs=COSTS, ties="frequency").fit(
        train.features, train.target, train.weights
    )
    rankings = zip(
        fitted.predict_ranking(test.features), np.asarray(test.target).tolist(), strict=True
    )
    mean = np.average(
        [float(er.search_cost(*pair, COSTS)) for pair in rankings], weights=test.weights
    )
    found = evaluate(data, Stump(), name, protocol="split:10", ties="frequency", costs=COSTS)
    assert found.search_cost == pytest.approx(mean)
    assert scorer("search_cost")(fitted, test.features, test.target, test.weights) == pytest.approx(
        -mean
    )


@pytest.mark.parametrize("ranker", [PR, RIC, RICP])
def test_on_the_example_heeding_the_costs_lowers_the_search_cost(ranker):
    data = read_dataset(EXAMPLES / "faults.csv")
    costs = costs_in(opened(EXAMPLES / "costs.csv")(), data.labels)
    train, test = data[:100], data[100:]
    fitted, score = (
        ranker(NaiveBayes()).fit(train.features, train.target),
        scorer("search_cost", costs=costs),
    )
    ignoring = score(fitted, test.features, test.target)
    assert score(fitted.set_params(costs=costs), test.features, test.target) > ignoring


def test_a_label_unknown_in_training_is_tested_last():
    costs = pd.Series({"a": 5, "b": 1, "new": 10})
    fitted = PR(Baseline(), costs=costs).fit([[0]] * 3, list("aab"))
    assert fitted.predict_ranking([[0]]) == [Ranking.from_order("ba")]
    assert scorer("search_cost")(fitted, [[0]], ["new"]) == -16


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"a": 1}, "'b'"),
        ([1, 2], "costs.*list"),
        *(({"a": 1, "b": bad}, "'b' must be a positive") for bad in (0, -1, np.nan, "2", 10**400)),
    ],
)
def test_bad_costs_are_named(costs, message):
    with pytest.raises(InvalidInputError, match=message):
        PR(Stump(), costs=costs).fit([[0], [1]], ["a", "b"])


def test_costs_are_refused_where_they_mean_nothing():
    with pytest.raises(InvalidInputError, match=r"costs.*loss='position'"):
        RPC(Stump(), costs=COSTS).fit([[0]], ["a>b"])
    with pytest.raises(InvalidInputError, match="'search_cost'"):
        scorer("position_error", costs=COSTS)
    with pytest.raises(InvalidInputError, match="needs costs"):
        scorer("search_cost")(PR(Stump()).fit([[0]], ["a"]), [[0]], ["a"])
