"""The pages that list the product's names and limits say what the code says."""

import pkgutil
import re
from operator import attrgetter

import exactrank
import exactrank.learn
from exactrank_proofs import CLAIMS
from tests.test_docs import ROOT
from tests.tools import api_page


def table_rows(page, section):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    lines = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0].splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]


def code_spans(text):
    return re.findall(r"`([^`]+)`", text)


def test_the_api_reference_is_current():
    """A change to this page is a change to the public interface."""
    assert api_page.PAGE.read_text(encoding="utf-8") == api_page.page()


def test_each_equation_names_real_functions_and_checks():
    rows = table_rows("specification.md", "From the papers to the code")
    assert all(callable(attrgetter(f)(exactrank)) for row in rows for f in code_spans(row[2]))
    checks = {check for row in rows for check in code_spans(row[3])}
    claims = {claim.id for claim in CLAIMS if not claim.id.startswith("erratum-")}
    assert {check for check in checks if not (ROOT / check).is_file()} == claims - {"definitions"}


# The constant behind each row of the manual's limits, in its order.
LIMITS = """
    ranking.MAX_ENUMERATED_LABELS spec.ranking_losses.MAX_EDITED_LABELS
    spec.risk.MAX_EVALUATIONS checks.MAX_LISTED_TIES checks.MAX_EXPONENTIAL_GRADE
    irrational.MAX_BOUND_DIGITS fast.scores.MAX_P_VALUE_LABELS
    fast.elections.MAX_RUNOFF_STEPS fast.kemeny.subsets.MAX_COMPONENT
    fast.choice.MAX_SUBSETS fast.risk.MAX_SUBSETS
    checks.MAX_TALLIED_LABELS consensus.election.MAX_RIC_P_LABELS
    fast.kemeny.search.MAX_SEARCH_LABELS fast.kemeny.search.MAX_PROOF_SIZE
    fast.kemeny.ties.MAX_COUNTING_STEPS consensus.election.MAX_LISTED_LABELS
    consensus.resampling.MAX_RESAMPLES learn.fitting.choices.MAX_FITTED_LABELS
    learn.fitting.choices.MAX_FITTED_PAIRS
    exactrank_proofs.verification.MAX_LABELS exactrank_proofs.analysis.decision.MAX_DECIDED_LABELS
    exactrank_proofs.analysis.decision.MAX_WORK exactrank_proofs.analysis.table.MAX_DIGITS
    exactrank_proofs.families.MAX_VOTERS exactrank_proofs.families.MAX_PROFILES
    exactrank_proofs.checker.MAX_BYTES exactrank_proofs.checker.MAX_DIGITS
    exactrank_proofs.checker.MAX_STEPS
    oracle.json_values.MAX_LINE_BYTES oracle.json_values.MAX_LABELS
    oracle.json_values.MAX_RELATION_LABELS oracle.json_values.MAX_DIGITS
    oracle.operations.work.MAX_STEPS oracle.kinds.orders.MAX_LISTED_LABELS
    oracle.operations.aggregators.MAX_SEARCHED_CYCLE
    oracle.operations.aggregators.MAX_SEARCH_SECONDS oracle.adapters.program.MAX_REPLY_BYTES
    oracle.adapters.sampler.MAX_SAMPLED_LABELS
    formats.reading.MAX_FILE_BYTES formats.reading.MAX_LINES - formats.names.MAX_NAME_CHARACTERS
    formats.rows.MAX_COLUMNS formats.rows.MAX_CELLS data.MAX_PREFERENCE_CELLS
    formats.orders.MAX_ALTERNATIVES formats.options.MAX_READINGS
    learn.rankers.pair_models.MAX_PAIRWISE_LABELS
    learn.validation.experiment.MAX_ROWS_TIMES_LABELS
    learn.validation.experiment.MAX_RETRAINED_ROWS learn.rankers.orders.TIE_BUDGET
    learn.scoring.MAX_TIE_BREAKS learn.learners.bins.MAX_COUNT_CELLS
    learn.learners.logistic.MAX_DESIGN_CELLS learn.learners.forest.MAX_FOREST_ROWS
    learn.learners.forest.MAX_FOREST_WORK learn.rankers.orders.MAX_KEMENY_SECONDS -
"""


def test_the_documented_limits_are_those_of_the_code():
    rows = [row for row in table_rows("commands.md", "Limits") if row[0] != "what"]
    for (what, shown, _), name in zip(rows, LIMITS.split(), strict=True):
        if name != "-":
            package = "" if name.startswith("exactrank_proofs") else "exactrank."
            assert shown == f"{pkgutil.resolve_name(package + name):,}", what
