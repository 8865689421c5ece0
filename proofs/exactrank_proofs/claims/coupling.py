"""Pairwise coupling and RIC-P: HF (19) to (21) and Lemma 4."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, pairwise, permutations
from typing import Any

from exactrank import Distribution, Ranking, Relation
from exactrank.relation import relation_of
from exactrank_proofs import cases
from exactrank_proofs.claim import Cases, Claim, require, require_optima
from exactrank_proofs.implementation import Implementation
from exactrank_proofs.symbols import any_relation, determinant, rational_functions

MAX_SYMBOLIC_SOLVE = 4


def _residuals(code: Implementation, relation: Relation[int, Any], p: Sequence[Any]) -> list[Any]:
    """What is left of each equation of the library's system at p."""
    return [
        sum(x * c for x, c in zip(p, row, strict=True)) for row in code.coupling_system(relation)
    ]


def require_solution(code: Implementation, relation: Relation[int]) -> None:
    """`couple` returns a distribution that solves all m equations."""
    solution = code.couple(relation)
    p = [solution.probability(a) for a in relation.labels]
    solves = sum(p) == 1 and min(p) >= 0 and not any(_residuals(code, relation, p))
    require(solves, "couple gives {} for {}", solution, relation)


def system_determinant(code: Implementation, relation: Relation[int]) -> Fraction:
    """The determinant of (21), with Σ p = 1 in place of the last equation."""
    return determinant([*code.coupling_system(relation)[:-1], [1] * len(relation.labels)])


def _check_system(code: Implementation, m: int) -> Cases:
    """The system is (21); its determinant is affine in each R(a, b), and ignores names."""
    relation, symbols = any_relation(m)
    zero = symbols[0] * 0
    system = [[zero + x for x in row] for row in code.coupling_system(relation)]
    for k in range(m):
        p = [int(a == k) for a in range(m)]
        for i in range(m):
            right = sum(relation[i, j] * (p[i] + p[j]) for j in range(m) if j != i)
            require(system[i][k] == (m - 1) * p[i] - right, "equation {} is not (21)", i)
        # So any one equation follows from the others, and it does not matter which gives way.
        require(sum(row[k] for row in system) == 0, "the equations do not add up to 0")
        yield
    for r in symbols:
        slopes = [[x.diff(r) for x in row] for row in system]
        minors = (
            u[a] * v[b] - u[b] * v[a]
            for u, v in combinations(slopes, 2)
            for a, b in combinations(range(m), 2)
        )
        require(not any(minors), "{} changes the system by more than rank one", r)
        yield


def check_unique(code: Implementation, m: int) -> Cases:
    """A function that is affine in each entry has its extremes at tournaments."""
    yield from _check_system(code, m)
    found = []
    for tournament in cases.tournaments_up_to_renaming(m):
        relation = cases.certain(tournament, m)
        found.append(system_determinant(code, relation))
        require(found[-1] > 0, "the determinant is {} for {}", found[-1], relation)
        require_solution(code, relation)
        yield
    require(min(found) == math.factorial(m - 1), "the least determinant is {}", min(found))


def _duels(p: Any, labels: Sequence[int]) -> Relation[int, Any]:
    return relation_of(labels, lambda a, b: p[a] / (p[a] + p[b]))


def _check_rounds(code: Implementation, m: int) -> Cases:
    """Whichever labels remain, p conditioned on them is the solution."""
    [p] = rational_functions(p=m)
    relation = _duels(p, range(m))
    for labels in cases.subsets(m):
        part, weights = relation.restricted_to(labels), [p[a] for a in labels]
        # The equations are homogeneous, so p need not be normalised.
        require(not any(_residuals(code, part, weights)), "p does not solve (21) on {}", labels)
        if m <= MAX_SYMBOLIC_SOLVE:
            solution = code.couple(part)
            for a in labels:
                found = solution.probability(a)
                require(found == p[a] / sum(weights), "on {}, P({}) is {}", labels, a, found)
        yield


def _check_reduction(code: Implementation, m: int) -> Cases:
    """HF's proof: if a label loses every duel and has p = 0, the smaller system is left."""
    relation, _ = any_relation(m)
    for out in range(m if m > 2 else 0):
        rest = [a for a in range(m) if a != out]
        pairs = {(a, b): relation[a, b] for a, b in combinations(rest, 2)}
        beaten = Relation.from_pairs(pairs | {(a, out): 1 for a in rest})  # `out` comes last
        reduced = [row[:-1] for row in code.coupling_system(beaten)[:-1]]
        smaller = code.coupling_system(relation.restricted_to(rest))
        require(reduced == smaller, "ruling out {} does not leave the smaller system", out)
        yield


def _by_rounds(code: Implementation, relation: Relation[int]) -> list[tuple[int, ...]]:
    """The orders of HF section 6.4: solve, remove a likeliest label, and solve again."""
    if len(relation.labels) == 1:
        return [relation.labels]
    p = dict(code.couple(relation).items())
    return [
        (top, *rest)
        for top in p
        if p[top] == max(p.values())
        for rest in _by_rounds(code, relation.restricted_to(a for a in p if a != top))
    ]


def check_lemma_4(code: Implementation, m: int) -> Cases:
    """The rounds are right, and `ric_p` goes through them."""
    yield from check_unique(code, m)
    yield from _check_rounds(code, m)
    yield from _check_reduction(code, m)
    for tiers in cases.tie_patterns(m):
        p = {a: Fraction(level) for a, level in cases.levels(tiers).items()}
        require_optima(code.ric_p(_duels(p, range(m))), cases.tie_breaks(tiers), "ric_p", p)
        yield
    for relation in cases.sampled_relations(m):
        require_solution(code, relation)
        expected = map(Ranking.from_order, _by_rounds(code, relation))
        require_optima(code.ric_p(relation), expected, "ric_p", relation)
        yield


def _naive_bayes(counts: Any, likelihoods: Any, labels: Sequence[int]) -> Distribution[int, Any]:
    """The posterior after training on these classes alone, with Laplace's prior.

    With categorical attributes, a class's likelihood of the query comes from its own rows only.
    """
    rows = sum(counts[a] for a in labels)
    joint = {a: likelihoods[a] * (counts[a] + 1) / (rows + len(labels)) for a in labels}
    evidence = sum(joint.values())
    return Distribution({a: joint[a] / evidence for a in labels})


def _check_order_is_kept(code: Implementation, m: int) -> Cases:
    [free] = rational_functions(p=m - 1)
    p = [*free, 1 - sum(free)]
    for top in range(m):
        after = code.condition(Distribution(enumerate(p)), without=top)
        rest = [a for a in range(m) if a != top]
        require(sum(after.probability(a) for a in rest) == 1, "(19) without {} loses mass", top)
        for a, b in pairwise(rest):
            kept = after.probability(a) * p[b] == after.probability(b) * p[a]
            require(kept, "(19) without {} changes the odds of {} to {}", top, a, b)
        yield


def _check_retraining_is_conditioning(code: Implementation, m: int) -> Cases:
    counts, likelihoods = rational_functions(n=m, likelihood=m)
    trained = {labels: _naive_bayes(counts, likelihoods, labels) for labels in cases.subsets(m)}
    joint = [likelihoods[a] * (counts[a] + 1) for a in range(m)]
    for a, b in permutations(range(m), 2):
        duel = trained[min(a, b), max(a, b)].probability(a)
        require(duel == joint[a] / (joint[a] + joint[b]), "the pair model is not as in Lemma 4")
    for labels, posterior in trained.items():
        for top in labels if len(labels) > 2 else ():
            retrained = trained[tuple(a for a in labels if a != top)]
            same = code.condition(posterior, without=top) == retrained
            require(same, "retraining on {} without {} is not (19)", labels, top)
        yield


def _require_strategies_to_agree(code: Implementation, tiers: cases.Tiers, m: int) -> None:
    counts = [Fraction(3 * a) for a in range(m)]
    likelihoods = {a: level / (counts[a] + 1) / m for a, level in cases.levels(tiers).items()}

    def posterior(*labels: int) -> Distribution[int]:
        return _naive_bayes(counts, likelihoods, labels)

    def likeliest(labels: tuple[int, ...]) -> list[int]:
        p = dict(posterior(*labels).items())
        return [a for a in labels if p[a] == max(p.values())]

    duels = relation_of(range(m), lambda a, b: posterior(a, b).probability(a))
    for name, optima in {
        "PR": code.sort_by_probability(posterior(*range(m))),
        "RIC": code.iterated_choice(range(m), likeliest),
        "RIC-P": code.ric_p(duels),
    }.items():
        require_optima(optima, cases.tie_breaks(tiers), name, f"posteriors in the order {tiers}")


def check_conditioning(code: Implementation, m: int) -> Cases:
    """(19) keeps the odds, and retraining naive Bayes does nothing else."""
    yield from _check_order_is_kept(code, m)
    yield from _check_retraining_is_conditioning(code, m)
    for tiers in cases.tie_patterns(m):
        _require_strategies_to_agree(code, tiers, m)
        yield


COUPLING_UNIQUE = Claim(
    id="coupling-unique",
    statement="For every reciprocal relation, zeros allowed, (21) has one solution that sums to 1.",
    source="HF (21)",
    evidence="exhaustive",
    method="On an unknown relation, the library's system is (21), which treats all labels alike, "
    "and each entry changes it by rank one. So the determinant is affine in each entry, and is "
    "least at a tournament. On at least one tournament of every isomorphism class it is positive, "
    "and `couple` solves the system. With rows scaled by m − 1, the least determinant is (m − 1)!.",
    sizes=range(2, 8),
    check=check_unique,
)
LEMMA_4 = Claim(
    id="lemma-4",
    statement="If R(a, b) = p_a / (p_a + p_b) for some p > 0, each round of RIC-P gives the true "
    "conditional probabilities of the labels that remain.",
    source="HF Lemma 4",
    evidence="symbolic",
    method="For every subset of labels, unknown p solves the library's system, and the check of "
    f"`coupling-unique` leaves no other solution. Up to m = {MAX_SYMBOLIC_SOLVE}, `couple` itself "
    "also runs on the unknowns. The reduction in HF's proof is checked for an unknown relation. "
    "`ric_p` runs on one p for every pattern of ties, and must solve afresh in each round on "
    "sampled relations.",
    sizes=range(2, 8),
    check=check_lemma_4,
)
CONDITIONING = Claim(
    id="conditioning",
    statement="Conditioning by (19) keeps the order of the other labels. With categorical naive "
    "Bayes, retraining is conditioning, so PR, RIC and RIC-P give the same rankings.",
    source="HF (19) and section 7",
    evidence="symbolic",
    method="`condition` keeps the odds of unknown probabilities. Naive Bayes is written as a "
    "formula in unknown class counts and likelihoods; the floating-point learner is not run. "
    "Retraining it on any subset equals `condition`, and its pair models meet the hypothesis of "
    "`lemma-4`. The three aggregators agree on one input for every pattern of ties.",
    sizes=range(2, 6),
    check=check_conditioning,
)
