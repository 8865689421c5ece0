"""SciPy, pandas and scikit-learn, each in one call with no adapter, on scores with ties."""

# The table has one case a line.
# ruff: noqa: E501

import os
from functools import partial

import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from exactrank.oracle import CheckFailedError, check

FULL = bool(os.environ.get("EXACTRANK_FULL"))
ROW = {"arrays": True, "batched": "row", "min_labels": 2}
GRADED = ROW | {"arguments": "relevance, scores, k=k"}
BINARY = ROW | {"arguments": "relevant, scores"}
TOP_K = ROW | {"arguments": "target, scores, k=k, labels=labels", "min_labels": 3}

CALLS = {
    "kendalltau": (stats.kendalltau, "tau_b", {"nan": "propagate"}),
    "kendalltau, c": (partial(stats.kendalltau, variant="c"), "tau_c", {}),
    "spearmanr": (partial(stats.spearmanr, nan_policy="raise"), "midrank_rho", {"nan": "raise"}),
    "rankdata": (stats.rankdata, "score_positions", {"lower_is_better": True, "nan": "propagate"}),
    "Series.corr, kendall": (partial(pd.Series.corr, method="kendall"), "tau_b", {"arrays": pd.Series, "nan": "omit"}),
    "Series.corr, spearman": (partial(pd.Series.corr, method="spearman"), "midrank_rho", {"arrays": pd.Series, "nan": "omit"}),
    "Series.rank": (pd.Series.rank, "score_positions", {"arrays": pd.Series, "arguments": "scores, method=ties", "lower_is_better": True, "nan": "omit"}),
    "ndcg_score": (metrics.ndcg_score, "ndcg", GRADED | {"nan": "raise"}),
    "dcg_score": (metrics.dcg_score, "dcg", GRADED),
    "coverage_error": (metrics.coverage_error, "coverage", BINARY | {"ties": "worst"}),
    "label_ranking_loss": (metrics.label_ranking_loss, "misordered_pairs", BINARY | {"ties": "worst"}),
    "top_k_accuracy_score": (metrics.top_k_accuracy_score, "hit", TOP_K | {"ties": "reverse_index"}),
}  # fmt: skip

pytestmark = pytest.mark.filterwarnings("ignore:'k' .* greater than or equal to 'n_classes'")


@pytest.mark.parametrize("name", CALLS)
def test_it_passes_on_tied_scores(name):
    function, op, options = CALLS[name]
    report = check(function, op, **options, max_labels=None if FULL else 3)
    assert any(words.startswith("ties in") for words in report.covered), report


@pytest.mark.parametrize(
    ("name", "declared", "cause"),
    [
        ("coverage_error", {"ties": "average"}, 'ties="worst"'),
        ("top_k_accuracy_score", {"ties": "index"}, 'ties="reverse_index"'),
        ("dcg_score", {"gain": "exponential"}, 'gain="linear"'),
        ("rankdata", {"lower_is_better": False}, "lower is better"),
        ("rankdata", {"nan": "omit"}, 'nan="propagate"'),
        ("Series.corr, kendall", {"nan": "propagate"}, 'nan="omit"'),
    ],
)
def test_under_another_convention_the_report_names_the_true_one(name, declared, cause):
    function, op, options = CALLS[name]
    with pytest.raises(CheckFailedError) as failure:
        check(function, op, **options | declared, max_labels=3)
    assert cause in failure.value.report.diagnosis
