"""Pairwise coupling and RIC-P: HF (19) to (21) and Lemma 4."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, permutations

import sympy
from sympy.polys.matrices import DomainMatrix

from exactrank import Distribution, Relation, spec
from exactrank.distribution import distribution_of
from exactrank.relation import relation_of
from exactrank.scalar import S, total
from exactrank_proofs import families
from exactrank_proofs.claims.statement import Cases, claim, require, require_optima
from exactrank_proofs.claims.unknowns import (
    any_relation,
    positives,
    same,
)
from exactrank_proofs.implementation import Implementation

MAX_SYMBOLIC_SOLVE = 4


def _residuals(code: Implementation, relation: Relation[int, S], p: Sequence[S]) -> list[S]:
    """What is left of each equation of the library's system at p."""
    return [
        total(x * c for x, c in zip(p, row, strict=True)) for row in code.coupling_system(relation)
    ]


def require_solution(code: Implementation, relation: Relation[int]) -> None:
    """`couple` returns a distribution that solves all m equations."""
    solution = code.couple(relation)
    p = [solution.probability(a) for a in relation.labels]
    solves = sum(p) == 1 and min(p) >= 0 and not any(_residuals(code, relation, p))
    require(solves, "couple gives {} for {}", solution, relation)


def system_determinant(code: Implementation, relation: Relation[int]) -> Fraction:
    """The determinant of (21), with Σ p = 1 in place of the last equation, by SymPy."""
    m, system = len(relation.labels), code.coupling_system(relation)
    rows = [[sympy.QQ(x.numerator, x.denominator) for x in row] for row in system[:-1]]
    return Fraction(str(DomainMatrix([*rows, [sympy.QQ(1)] * m], (m, m), sympy.QQ).det()))


def _check_system(code: Implementation, m: int) -> Cases:
    """The system is (21); its determinant is affine in each R(a, b), and ignores names."""
    relation, symbols = any_relation(m)
    zero = symbols[0] * 0
    system = [[zero + x for x in row] for row in code.coupling_system(relation)]
    for k in range(m):
        p = [int(a == k) for a in range(m)]
        for i in range(m):
            right = sum(relation[i, j] * (p[i] + p[j]) for j in range(m) if j != i)
            require(same(system[i][k], (m - 1) * p[i] - right), "equation {} is not (21)", i)
        # So any one equation follows from the others, and it does not matter which gives way.
        require(same(sum(row[k] for row in system), 0), "the equations do not add up to 0")
        yield
    for r in symbols:
        slopes = [[x.slope(r) for x in row] for row in system]
        minors_vanish = (
            same(u[a] * v[b], u[b] * v[a])
            for u, v in combinations(slopes, 2)
            for a, b in combinations(range(m), 2)
        )
        require(all(minors_vanish), "{} changes the system by more than rank one", r)
        yield


@claim("coupling-unique", "HF (21)", "exhaustive", range(2, 8))
def unique(code: Implementation, m: int) -> Cases:
    """For every reciprocal relation, zeros allowed, (21) has one solution that sums to 1.

    On an unknown relation, the library's system is (21), which treats all labels alike, and each
    entry changes it by rank one. So the determinant is affine in each entry, and is least at a
    tournament. On at least one tournament of every isomorphism class it is positive, and `couple`
    solves the system. With rows scaled by m − 1, the least determinant is (m − 1)!.
    """
    yield from _check_system(code, m)
    found = []
    for tournament in families.tournaments_up_to_renaming(m):
        relation = families.certain(tournament, m)
        found.append(system_determinant(code, relation))
        require(found[-1] > 0, "the determinant is {} for {}", found[-1], relation)
        require_solution(code, relation)
        yield
    require(min(found) == math.factorial(m - 1), "the least determinant is {}", min(found))


def _duels(p: Mapping[int, S] | Sequence[S], labels: Sequence[int]) -> Relation[int, S]:
    return relation_of(labels, lambda a, b: p[a] / (p[a] + p[b]))


def _check_rounds(code: Implementation, m: int) -> Cases:
    """Whichever labels remain, p conditioned on them is the solution."""
    [p] = positives("p", count=m)
    relation = _duels(p, range(m))
    for labels in families.subsets(m):
        part, weights = relation.restricted_to(labels), [p[a] for a in labels]
        # The equations are homogeneous, so p need not be normalised.
        solves = all(same(x, 0) for x in _residuals(code, part, weights))
        require(solves, "p does not solve (21) on {}", labels)
        if m <= MAX_SYMBOLIC_SOLVE:
            solution = code.couple(part)
            for a in labels:
                found = solution.probability(a)
                require(same(found, p[a] / sum(weights)), "on {}, P({}) is {}", labels, a, found)
        yield


def _check_reduction(code: Implementation, m: int) -> Cases:
    """HF's proof: if a label loses every duel and has p = 0, the smaller system is left."""
    relation, symbols = any_relation(m)
    one = symbols[0] * 0 + 1
    for out in range(m if m > 2 else 0):
        rest = [a for a in range(m) if a != out]
        pairs = {(a, b): relation[a, b] for a, b in combinations(rest, 2)}
        beaten = Relation.from_pairs(pairs | {(a, out): one for a in rest})  # `out` comes last
        reduced = [x for row in code.coupling_system(beaten)[:-1] for x in row[:-1]]
        smaller = [x for row in code.coupling_system(relation.restricted_to(rest)) for x in row]
        left = all(same(x, y) for x, y in zip(reduced, smaller, strict=True))
        require(left, "ruling out {} does not leave the smaller system", out)
        yield


@claim("lemma-4", "HF Lemma 4", "symbolic", range(2, 8))
def lemma_4(code: Implementation, m: int) -> Cases:
    """If R(a, b) = p_a / (p_a + p_b) for some p > 0, each round of RIC-P gives the true conditional
    probabilities of the labels that remain.

    For every subset of labels, unknown p solves the library's system, and the check of
    `coupling-unique` leaves no other solution. Up to m = 4, `couple` itself also runs on the
    unknowns. The reduction in HF's proof is checked for an unknown relation. `ric_p` runs on one p
    for every pattern of ties, and must agree with `spec.ric_p` on sampled relations.
    """
    yield from (None for _ in unique.check(code, m))
    yield from _check_rounds(code, m)
    yield from _check_reduction(code, m)
    for tiers in families.tie_patterns(m):
        p = {a: Fraction(level) for a, level in families.levels(tiers).items()}
        require_optima(code.ric_p(_duels(p, range(m))), families.tie_breaks(tiers), "ric_p", p)
        yield
    for relation in families.sampled_relations(m):
        require_solution(code, relation)
        require_optima(code.ric_p(relation), spec.ric_p(relation), "ric_p", relation)
        yield


def _naive_bayes(
    counts: list[S], likelihoods: list[S], labels: Sequence[int]
) -> Distribution[int, S]:
    """The posterior after training on these classes alone, with Laplace's prior.

    With categorical attributes, a class's likelihood of the query comes from its own rows only.
    """
    rows = total(counts[a] for a in labels)
    joint = {a: likelihoods[a] * (counts[a] + 1) / (rows + len(labels)) for a in labels}
    evidence = sum(joint.values())
    return distribution_of({a: joint[a] / evidence for a in labels})


def _check_order_is_kept(code: Implementation, m: int) -> Cases:
    [weights] = positives("w", count=m)
    p = [w / sum(weights) for w in weights]
    for top in range(m):
        after = code.condition(Distribution(enumerate(p)), without=top)
        rest = [a for a in range(m) if a != top]
        require(same(sum(map(after.probability, rest)), 1), "(19) without {} loses mass", top)
        for a, b in pairwise(rest):
            kept = same(after.probability(a) * p[b], after.probability(b) * p[a])
            require(kept, "(19) without {} changes the odds of {} to {}", top, a, b)
        yield


def _check_retraining_is_conditioning(code: Implementation, m: int) -> Cases:
    counts, likelihoods = positives("n", "likelihood", count=m)
    trained = {labels: _naive_bayes(counts, likelihoods, labels) for labels in families.subsets(m)}
    joint = [likelihoods[a] * (counts[a] + 1) for a in range(m)]
    for a, b in permutations(range(m), 2):
        duel = trained[min(a, b), max(a, b)].probability(a)
        require(same(duel, joint[a] / (joint[a] + joint[b])), "a pair model is not Lemma 4's")
    for labels, posterior in trained.items():
        for top in labels if len(labels) > 2 else ():
            retrained = trained[tuple(a for a in labels if a != top)]
            after = code.condition(posterior, without=top)
            agree = all(same(after.probability(a), retrained.probability(a)) for a in labels)
            require(agree, "retraining on {} without {} is not (19)", labels, top)
        yield


def _require_strategies_to_agree(code: Implementation, tiers: families.Tiers, m: int) -> None:
    counts = [Fraction(3 * a) for a in range(m)]
    likelihoods = [level / (counts[a] + 1) / m for a, level in families.levels(tiers).items()]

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
        require_optima(optima, families.tie_breaks(tiers), name, f"posteriors in the order {tiers}")


@claim("conditioning", "HF (19) and section 7", "symbolic", range(2, 6))
def conditioning(code: Implementation, m: int) -> Cases:
    """Conditioning by (19) keeps the order of the other labels. With categorical naive Bayes,
    retraining is conditioning, so PR, RIC and RIC-P give the same rankings.

    `condition` keeps the odds of unknown probabilities. Naive Bayes is written as a formula in
    unknown class counts and likelihoods; the floating-point learner is not run. Retraining it on
    any subset equals `condition`, and its pair models meet the hypothesis of `lemma-4`. The three
    aggregators agree on one input for every pattern of ties.
    """
    yield from _check_order_is_kept(code, m)
    yield from _check_retraining_is_conditioning(code, m)
    for tiers in families.tie_patterns(m):
        _require_strategies_to_agree(code, tiers, m)
        yield
