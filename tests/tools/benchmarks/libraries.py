"""The oracle's verdict on other libraries, for docs/oracle-reference.md.

Each failure is also shown without the oracle, beside the value that a hand calculation gives.
Arguments name the libraries to run; the default is all.
"""

import sys
import time
import warnings
from functools import partial
from importlib.metadata import version

import numpy as np

from exactrank import PlackettLuce
from exactrank.oracle import CheckFailedError, check, check_sampler


def run(name, *arguments, checker=check, **options):
    started = time.process_time()
    try:
        report = checker(*arguments, **options)
    except CheckFailedError as failure:
        report = failure.report
    print(f"\n{name}, {time.process_time() - started:.1f} CPU s\n{report}", flush=True)


def confirm(what, got, by_hand):
    print(f"\nwithout the oracle, {what}: {got}; by hand, {by_hand}")


def torchmetrics():
    import torch
    from torchmetrics.functional import kendall_rank_corrcoef, retrieval, spearman_corrcoef

    tensors = {"arrays": torch.tensor, "arithmetic": "float32"}
    binary = tensors | {"arguments": "scores, relevant, top_k=k", "ties": "any"}
    run("retrieval_normalized_dcg", retrieval.retrieval_normalized_dcg, "ndcg", **tensors)
    run("retrieval_hit_rate", retrieval.retrieval_hit_rate, "hit", **binary)
    dropping = {
        "precision": (retrieval.retrieval_precision, {}),
        "recall": (retrieval.retrieval_recall, {}),
        "reciprocal_rank": (retrieval.retrieval_reciprocal_rank, {}),
        "average_precision": (retrieval.retrieval_average_precision, {"divisor": "retrieved"}),
    }
    for op, (function, options) in dropping.items():
        run(function.__name__, function, op, **binary, **options)
        for scores in ([-1.0, -2.0], [0.0, -1.0]):
            first = function(torch.tensor(scores), torch.tensor([True, False]), top_k=1)
            confirm(f"at k = 1 for {scores}, the first being relevant", first, 1)
    run("spearman_corrcoef", spearman_corrcoef, "midrank_rho", **tensors)
    for variant in "abc":
        tau = partial(kendall_rank_corrcoef, variant=variant)
        run(f"kendall_rank_corrcoef, {variant}", tau, f"tau_{variant}", **tensors)
    x = torch.tensor([0.0, 0.0, 1.0])
    confirm("tau-a of 0, 0, 1 with itself", kendall_rank_corrcoef(x, x, variant="a"), "2/3")


def pytrec_eval_terrier():
    from pytrec_eval import RelevanceEvaluator

    def trec(measure, scores, relevance, k):
        names = [f"{label:06}" for label in range(len(scores))]
        truth, found = (dict(zip(names, values, strict=True)) for values in (relevance, scores))
        result = RelevanceEvaluator({"q": truth}, [f"{measure}.{k}"]).evaluate({"q": found})
        return result["q"][f"{measure}_{k}"]

    measures = {
        "success": "hit",
        "P": "precision",
        "recall": "recall",
        "map_cut": "average_precision",
        "ndcg_cut": "ndcg",
    }
    for measure, op in measures.items():
        run(measure, partial(trec, measure), op, ties="reverse_index", arithmetic="float32")
    run("P, with float64 scores", partial(trec, "P"), "precision", ties="reverse_index")
    confirm("P.1 where the relevant label leads by 1e-9", trec("P", [1 + 1e-9, 1], [1, 0], 1), 1)


def pref_voting():
    from pref_voting.iterative_methods import instant_runoff_put
    from pref_voting.margin_based_methods import beat_path
    from pref_voting.other_methods import kemeny_young_rankings
    from pref_voting.profiles import Profile
    from pref_voting.profiles_with_ties import ProfileWithTies

    def of_ties(method):
        return lambda *profile: method(ProfileWithTies(*profile))

    def support(profile):
        return [[profile.support(a, b) for b in profile.candidates] for a in profile.candidates]

    def strict_borda(rankings, voters):
        return Profile(rankings, voters).borda_scores()

    def every_runoff(rankings, voters):
        return instant_runoff_put(Profile(rankings, voters))

    def kemeny(rankings, voters):
        return kemeny_young_rankings(Profile(rankings, voters))[0]

    tied, strict = {"arguments": "places, voters, labels"}, {"arguments": "rankings, voters"}
    sorting = tied | {"returns": "any_scores"}
    run("ProfileWithTies.support", of_ties(support), "tally", **tied)
    borda = of_ties(ProfileWithTies.borda_scores)
    copeland = of_ties(ProfileWithTies.copeland_scores)
    run("ProfileWithTies.borda_scores", borda, "borda", **sorting, unranked="last")
    run("ProfileWithTies.copeland_scores", copeland, "ballot_copeland", **sorting)
    run("Profile.borda_scores", strict_borda, "borda", **strict, returns="scores")
    run("kemeny_young_rankings", kemeny, "ballot_kemeny", **strict)
    run("beat_path", of_ties(beat_path), "schulze", **tied, strength="margin")
    run("instant_runoff_put", every_runoff, "instant_runoff", **strict)


def choix():
    import choix

    def log_likelihood(ranking, parameters):
        return choix.log_likelihood_rankings([ranking], parameters)

    def sample(n):
        return choix.generate_rankings(np.log([2, 5, 1, 3]), n, size=4)

    places = {"rankings": "positions", "arrays": True}
    run("footrule_dist", choix.footrule_dist, "footrule", **places)
    run("kendalltau_dist", choix.kendalltau_dist, "kendall", **places, min_labels=1)
    try:
        distance = choix.kendalltau_dist([1], [1])
    except ValueError as error:
        distance = repr(error)
    confirm("the distance on one item", distance, 0)
    run("kendalltau_dist, from m = 2", choix.kendalltau_dist, "kendall", **places, min_labels=2)
    logs = {"arguments": "ranking, log_weights", "returns": "log"}
    run("log_likelihood_rankings", log_likelihood, "plackett_luce_probability", **logs)

    def fitted(fit, wins):
        games = [(a, b) for (a, b), n in np.ndenumerate(wins) for _ in range(n)]
        return choix.probabilities(range(len(wins)), fit(len(wins), games))

    for fit in (choix.ilsr_pairwise, choix.mm_pairwise, choix.opt_pairwise, choix.lsr_pairwise):
        run(fit.__name__, partial(fitted, fit), "bradley_terry", max_labels=12)
    law = PlackettLuce(dict(enumerate([2, 5, 1, 3])))
    run("generate_rankings", sample, law, checker=check_sampler)


def votekit():
    from votekit import RankBallot, RankProfile
    from votekit.elections import IRV, Schulze
    from votekit.graphs.pairwise_comparison_graph import pairwise_dict
    from votekit.utils import borda_scores

    def profile(m, ballots, voters, filled=True):
        """VoteKit drops a candidate whom no ballot names, so the unranked become a last tier."""
        whole = ([*tiers, set(range(m * filled)).difference(*tiers)] for tiers in ballots)
        cast = [
            RankBallot(ranking=[set(map(str, tier)) for tier in tiers if tier], weight=n)
            for tiers, n in zip(whole, voters, strict=True)
        ]
        return RankProfile(ballots=cast, candidates=list(map(str, range(m))), max_ranking_length=m)

    def tally(m, ballots, voters):
        wins = np.zeros((m, m))
        for (a, b), counts in pairwise_dict(profile(m, ballots, voters)).items():
            wins[int(a), int(b)], wins[int(b), int(a)] = counts
        return wins

    def borda(m, ballots, voters):
        scores = borda_scores(profile(m, ballots, voters), tie_convention="average")
        return [scores[str(a)] for a in range(m)]

    def untied(function, rankings, voters):
        return function(len(rankings[0]), [[[a] for a in order] for order in rankings], voters)

    def winner(rule, filled, m, ballots, voters):
        ((elected,),) = rule(profile(m, ballots, voters, filled)).get_elected()
        return int(elected)

    schulze = partial(winner, partial(Schulze, n_seats=1), True)
    for function, op, options in (
        (tally, "tally", {}),
        (schulze, "schulze", {"strength": "margin"}),
    ):
        run(op, function, op, unranked="last", **options)
        run(f"{op}, whole", partial(untied, function), op, arguments="rankings, voters", **options)
    run("borda_scores", borda, "borda", unranked="last", returns="any_scores")
    run(
        "IRV", partial(winner, partial(IRV, tiebreak="random", rng_seed=0), False), "instant_runoff"
    )
    tied = (3, [[[0, 1], [2]], [[2], [0], [1]]], [3, 1])
    confirm("with 3 × {0,1},2 and 1 × 2,0,1, those who prefer 0 to 2", tally(*tied)[0, 2], 3)
    confirm("Schulze's winner there", schulze(*tied), "0 or 1")
    two = untied(schulze, [[1, 0, 2], [2, 1, 0]], [1, 1])
    confirm("Schulze's winner of 1,0,2 and 2,1,0", two, "1 or 2, as both voters prefer 1 to 0")


def preflibtools():
    from preflibtools.aggregation.singlewinner import copeland_winner
    from preflibtools.instances import OrdinalInstance
    from preflibtools.properties.pairwisecomparisons import (
        borda_scores,
        copeland_scores,
        pairwise_scores,
    )

    def instance(m, ballots, voters):
        made = OrdinalInstance()
        made.alternatives_name = {a: str(a) for a in range(m)}
        for tiers, n in zip(ballots, voters, strict=True):
            made.append_vote_map({tuple(map(tuple, tiers)): n})
        return made

    def strict(rankings, voters):
        return instance(len(rankings[0]), [[[a] for a in order] for order in rankings], voters)

    def tally(m, ballots, voters):
        wins = pairwise_scores(instance(m, ballots, voters))
        return [[wins[a].get(b, 0) for b in range(m)] for a in range(m)]

    def borda(rankings, voters):
        return dict(borda_scores(strict(rankings, voters)))

    def copeland(rankings, voters):
        """The sums of which `copeland_winner` takes the greatest."""
        return {a: sum(x.values()) for a, x in copeland_scores(strict(rankings, voters)).items()}

    whole = {"arguments": "rankings, voters"}
    run("pairwise_scores", tally, "tally")
    run("borda_scores", borda, "borda", **whole, returns="scores")
    run("copeland_winner's scores", copeland, "ballot_copeland", **whole, returns="any_scores")
    elected = copeland_winner(strict([[0, 1, 2], [1, 2, 0]], [3, 2]))
    confirm("Copeland's winner of 3 × 0,1,2 and 2 × 1,2,0", elected, {0})


def ir_measures():
    import ir_measures as ir

    def measured(measure, scores, relevance, k):
        names = [f"{label:06}" for label in range(len(scores))]
        truth, found = (dict(zip(names, values, strict=True)) for values in (relevance, scores))
        return (measure @ k).calc_aggregate({"q": truth}, {"q": found})

    trec = {"ties": "reverse_index", "arithmetic": "float32"}
    measures = {"Success": "hit", "P": "precision", "R": "recall", "RR": "reciprocal_rank"}
    for name, op in (measures | {"AP": "average_precision", "nDCG": "ndcg"}).items():
        run(name, partial(measured, getattr(ir, name)), op, **trec)
    run("RR, by index", partial(measured, ir.RR), "reciprocal_rank", ties="index")
    both = [measured(measure, [1.0, 1.0], [1, 0], 1) for measure in (ir.RR, ir.Success)]
    confirm("RR@1 and Success@1 of a tie whose first label is relevant", both, "the two are equal")


def polars():
    import polars as pl

    def spearman(x, y, **options):
        correlation = pl.corr("x", "y", method="spearman", **options)
        return pl.DataFrame({"x": x, "y": y}).select(correlation).item()

    ranking = {"arguments": "scores, method=ties", "lower_is_better": True}
    run("Series.rank", pl.Series.rank, "score_positions", arrays=pl.Series, **ranking)
    strict = partial(spearman, propagate_nans=True)
    run("corr, propagate_nans=True", strict, "midrank_rho", nan="propagate")
    run("corr", spearman, "midrank_rho", nan="propagate", max_labels=9)
    confirm("rho of 1, 2, NaN and 1, 2, 3", spearman([1.0, 2.0, np.nan], [1, 2, 3]), "nan")


LIBRARIES = (
    torchmetrics,
    pytrec_eval_terrier,
    ir_measures,
    pref_voting,
    votekit,
    preflibtools,
    choix,
    polars,
)

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for library in LIBRARIES:
        if library.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n== {library.__name__} {version(library.__name__)}")
            library()
