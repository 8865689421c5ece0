"""A row that is added to the table of losses reaches `aggregate` with no other edit."""

import pytest

PROGRAM = """
import sys
from exactrank import footrule, footrule_median, losses, spearman, weighted_voting
from exactrank.losses import RankingLoss

def winner(predicted, true):
    return int(predicted.order[0] != true.order[0])

losses.RANKING_LOSSES = {{
    **losses.RANKING_LOSSES,
    "same_winner": RankingLoss(winner, lambda m: 1),
    "pairs": RankingLoss(lambda p, t: 3 * spearman(p, t), lambda m: m**3, pairwise=weighted_voting),
    "median": RankingLoss(lambda p, t: 3 * footrule(p, t), lambda m: m**2, median=footrule_median),
}}
from exactrank.cli.main import main
sys.exit(main(["aggregate", "ballots.csv", "--json", *{words!r}.split()]))
"""


@pytest.fixture
def aggregate(capped, tmp_path):
    def run(ballots, words):
        (tmp_path / "ballots.csv").write_text(ballots)
        return capped(PROGRAM.format(words=words))

    return run


def test_a_loss_without_a_rule_is_enumerated_under_the_guard(aggregate):
    result = aggregate("2: a>b>c\n1: b>a>c", "--method same-winner").json
    assert (result["orders"], result["objective"]) == ([[0, 1, 2], [0, 2, 1]], "1")
    refusal = aggregate("2: a>b>c\n1: b>a>c", "--method same_winner --max-evaluations 11")
    assert (refusal.status, "12 is past the limit of 11" in refusal.err) == (2, True)


def test_a_rule_in_the_table_takes_the_place_of_enumeration(aggregate):
    words = "--method pairs --method median --max-evaluations 1"
    results = aggregate("2: a>b>c\n1: b>a>c", words).json["results"]
    assert [(r["orders"], r["objective"]) for r in results] == [([[0, 1, 2]], "6")] * 2


def test_a_pairwise_rule_takes_any_ballots(aggregate):
    result = aggregate("2: b>a=c\n1: a>c", "--method pairs").json
    assert (result["orders"], "objective" in result) == ([[1, 0, 2]], False)
