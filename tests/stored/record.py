"""Records what a release stores, and what it answers: `python -m tests.stored.record FOLDER`.

Run it with that release installed. `11e0d88/` comes from that commit, the second of version 0.1.0.
"""

import json
import lzma
import pickle
import subprocess
import sys
import tempfile
import warnings
from fractions import Fraction
from itertools import islice
from pathlib import Path

import exactrank as er
import exactrank_proofs as proofs
from exactrank import formats, learn
from exactrank.oracle import check
from tests.fast.instances import cycle
from tests.learn.released.record import Threshold, data_sets

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


def learners():
    plain = (learn.Baseline, learn.Stump, learn.NaiveBayes, learn.C45, learn.Ripper)
    return [*(kind() for kind in (*plain, learn.Logistic, learn.Neighbours)), learn.Forest(trees=2)]


def fitted_estimators():
    classes, rankings = data_sets()
    costs = dict(zip("abcd", (3, 1, 2.5, 1), strict=True))
    cases = [(learner, classes) for learner in [*learners(), learn.OneVsOne()]]
    for learner in [*learners(), Threshold()]:
        rankers = (learn.PR, learn.RIC, learn.RICP, learn.RPC, learn.OneVsOne)
        cases += [(ranker(learner, seed=3), classes) for ranker in rankers]
        cases += [(learn.RPC(learner, loss=loss), rankings) for loss in ("spearman", "kendall")]
    cases += [
        (learn.PR(learn.Stump(), costs=costs), classes),
        (learn.RPC(learn.Stump(), loss="position", costs=costs), classes),
        (learn.RPC(learn.C45(), loss="kendall", votes="hard", ties="frequency"), classes),
    ]
    return [each.fit(data.features, data.target, data.weights) for each, data in cases]


def predictions(estimator):
    features = data_sets()[0].features[:8]
    methods = ("predict_proba", "predict_relation", "predict_votes", "predict_positions")
    return {
        method: getattr(estimator, method)(features).ravel().tolist()
        for method in methods
        if hasattr(estimator, method)
    }


def values():
    ballots = er.Distribution.uniform(map(er.Ranking.from_order, ["abc", "bca", "cab"]))
    relation, order = er.marginals(ballots), er.Ranking.from_order("bca")
    lunch = formats.read_ballots(EXAMPLES / "lunch.csv")
    classes, rankings = data_sets()
    ranker = learn.OneVsOne().fit(classes.features, classes.target)
    return {
        "ranking": order,
        "distribution": ballots,
        "relation": relation,
        "curve": er.CDistribution([Fraction(1, 2), 1]),
        "root": er.tau_b([1, 2, 2], [1, 2, 3]),
        "logarithms": er.ndcg([1, 2, 3], [2, 0, 1], 3, gain="linear"),
        "listed": er.spec.kemeny(relation),
        "sorted": er.weighted_voting(relation),
        "kemeny": er.kemeny(relation),
        "ric_p": er.ric_p(relation),
        "chosen": er.iterated_choice("abcd", lambda left: left[-2:]),
        "footrule": er.footrule_median(ballots),
        "hamming": er.hamming_median(ballots),
        "search": er.kemeny_search(cycle(14)),
        "mallows": er.Mallows(order, Fraction(1, 2)),
        "plackett_luce": er.PlackettLuce({"a": 1, "b": 3}),
        "profile": lunch,
        "duels": formats.read_ballots(EXAMPLES / "matches.csv"),
        "data": formats.read_dataset(EXAMPLES / "faults.csv")[:5],
        "classes": classes,
        "rankings": rankings,
        "mallows_fit": learn.fit_mallows([order, order, order.reversed()]),
        "plackett_luce_fit": learn.fit_plackett_luce(list(ballots.outcomes)),
        "evaluation": learn.evaluate(rankings, learn.Stump(), "rpc", protocol="kfold:3"),
        "prediction": ranker.predict_with_ties(classes.features[:1])[0],
        "top": ranker.predict_top(classes.features[:3]),
        "scorer": learn.scorer("top_k", k=2),
        "decision": proofs.decide("kendall", 3),
        "worst_case": proofs.worst_case("kemeny", "footrule", 3),
        "result": proofs.verify(["theorem-2"], max_m=2)[0],
        "report": check(lambda predicted, true: int(predicted != true), "zero_one"),
    }


def content(value):
    """All the public data in a value, as plain JSON."""
    if isinstance(value, er.Optima):
        return [str(ranking) for ranking in islice(value, 30)]
    if isinstance(value, list | tuple):
        return [content(item) for item in value]
    if hasattr(value, "tolist"):
        return str(value.tolist())
    if hasattr(value, "__dataclass_fields__") and not isinstance(value, er.Irrational):
        names = (name for name in value.__dataclass_fields__ if not name.startswith("_"))
        return {name: content(getattr(value, name)) for name in names}
    if isinstance(value, er.Mallows | er.PlackettLuce):
        return repr(value.marginals())
    if isinstance(value, er.KemenyResult):
        return [content(value.optima), str(value.risk), value.optimal]
    return "a function" if callable(value) else repr(value)


def files_written_by(*words):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "exactrank", *(str(w).format(folder) for w in words)]
        subprocess.run(command, check=True, capture_output=True)
        return {file.name: file.read_text() for file in sorted(Path(folder).glob("*.json"))}


def few_cases(text):
    vectors = json.loads(text)
    return json.dumps(vectors | {"cases": vectors["cases"][:: len(vectors["cases"]) // 5 + 1]})


def model_file(ranker):
    with tempfile.TemporaryDirectory() as folder:
        learn.save_model(ranker, Path(folder, "model"))
        return Path(folder, "model").read_text()


def record(folder):
    warnings.simplefilter("ignore")
    estimators, data = fitted_estimators(), values()
    ours = [e for e in estimators if hasattr(e, "predict_ranking") and "Threshold" not in repr(e)]
    lunch = EXAMPLES / "lunch.csv"
    vectors = files_written_by("oracle", "vectors", "{}", "--max-labels", 6)
    files = {
        "estimators": [predictions(estimator) for estimator in estimators],
        "values": {name: content(value) for name, value in data.items()},
        "models": [[model_file(ranker), predictions(ranker)] for ranker in ours],
        "vectors": {name: few_cases(text) for name, text in vectors.items()},
        "certificates": files_written_by("verify", "--max-m", 3, "--certificates", "{}")
        | files_written_by("aggregate", lunch, "--method", "kemeny", "--certificate", "{}/k.json"),
    }
    pickles = {"estimators": pickle.dumps(estimators)} | {
        name: pickle.dumps(value) for name, value in data.items()
    }
    (folder / "pickles.xz").write_bytes(lzma.compress(pickle.dumps(pickles)))
    (folder / "files.json.xz").write_bytes(lzma.compress(json.dumps(files).encode()))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
