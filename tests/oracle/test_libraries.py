"""SciPy, pandas and scikit-learn need only the operation and their true conventions."""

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

CALLS = {
    "kendalltau": (stats.kendalltau, "tau_b", {"nan": "propagate"}),
    "kendalltau, c": (partial(stats.kendalltau, variant="c"), "tau_c", {}),
    "spearmanr": (partial(stats.spearmanr, nan_policy="raise"), "midrank_rho", {"nan": "raise"}),
    "rankdata": (stats.rankdata, "score_positions", {"lower_is_better": True, "nan": "propagate"}),
    "Series.corr, kendall": (partial(pd.Series.corr, method="kendall"), "tau_b", {"nan": "omit"}),
    "Series.corr, spearman": (partial(pd.Series.corr, method="spearman"), "midrank_rho", {"nan": "omit"}),
    "Series.rank": (pd.Series.rank, "score_positions", {"ties": ["average", "min", "max", "dense"], "lower_is_better": True, "nan": "omit"}),
    "ndcg_score": (metrics.ndcg_score, "ndcg", {"nan": "raise"}),
    "dcg_score": (metrics.dcg_score, "dcg", {}),
    "average_precision_score": (metrics.average_precision_score, "average_precision", {"ties": "group"}),
    "label_ranking_average_precision_score": (metrics.label_ranking_average_precision_score, "average_precision", {"ties": "group"}),
    "roc_auc_score": (metrics.roc_auc_score, "auc", {}),
    "coverage_error": (metrics.coverage_error, "coverage", {"ties": "worst"}),
    "label_ranking_loss": (metrics.label_ranking_loss, "misordered_pairs", {"ties": "worst"}),
    "top_k_accuracy_score": (metrics.top_k_accuracy_score, "hit", {"ties": "reverse_index"}),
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
        ("average_precision_score", {"ties": "average"}, 'ties="group"'),
        ("top_k_accuracy_score", {"ties": "index"}, 'ties="reverse_index"'),
        ("dcg_score", {"gain": "exponential"}, 'gain="linear"'),
        ("rankdata", {"lower_is_better": False}, "lower is better"),
        ("rankdata", {"nan": "omit"}, 'nan="propagate"'),
        ("Series.corr, kendall", {"nan": "propagate"}, 'nan="omit"'),
    ],
)
def test_a_convention_is_never_guessed_but_the_report_names_it(name, declared, cause):
    function, op, options = CALLS[name]
    with pytest.raises(CheckFailedError) as failure:
        check(function, op, **options | declared, max_labels=3)
    assert cause in failure.value.report.diagnosis
