"""Every function of an `Implementation`, held to its definition on awkward numbers."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from fractions import Fraction
from functools import cache, partial
from itertools import islice, pairwise, permutations
from random import Random
from textwrap import shorten
from typing import Any

from exactrank import LimitError, Optima, Ranking, Relation, spec
from exactrank.errors import shown
from exactrank_proofs import checker
from exactrank_proofs.claims import inputs
from exactrank_proofs.claims.statement import Cases, Refuted, claim
from exactrank_proofs.implementation import Implementation

SPOT_SIZES = (1, 3, 4, 5, 6, 7, 9, 12, 33, 70, 300, 2000)

# The functions, their inputs, and the most labels that they are given.
FUNCTIONS: list[tuple[str, Callable[[Random, int], inputs.Inputs], int]] = [
    ("spearman footrule cayley hamming zero_one", inputs.pairs_of_rankings, 2000),
    ("kendall ulam", inputs.pairs_of_rankings, 300),
    ("position_error normalized_position_error", inputs.places, 2000),
    ("top_k", inputs.cutoffs, 2000),
    ("weighted_position_error", inputs.weights, 300),
    ("search_cost", inputs.costs, 300),
    ("first_target_error last_target_error", inputs.sets_of_targets, 300),
    ("expected_loss", inputs.risks, 70),
    ("risk_minimizers", inputs.losses, 6),
    ("marginals top_label_distribution", inputs.profiles, 33),
    ("relation_from_pairs", inputs.duels, 12),
    ("plackett_luce", inputs.models, 12),
    ("weighted_votes weighted_voting hard_votes copeland margin", inputs.relations, 70),
    ("is_strictly_transitive coupling_system", inputs.relations, 12),
    ("couple ric_p", inputs.fewer_relations, 12),
    ("kendall_risk", inputs.predictions, 70),
    ("kemeny", inputs.fewer_relations, 9),
    ("sort_by_probability", inputs.probabilities, 300),
    ("sort_by_probability_over_cost", inputs.priced, 300),
    ("condition", inputs.exclusions, 300),
    ("iterated_choice", inputs.choices, 70),
]


# Second definitions: for what `spec` has no function for, or cannot do for so many labels.


def cayley(predicted: Ranking[int], true: Ranking[int]) -> int:
    """Selection sort makes the fewest swaps."""
    order, swaps = list(predicted.order), 0
    for i, label in enumerate(true.order):
        j = order.index(label, i)
        order[i], order[j], swaps = label, order[i], swaps + (i != j)
    return swaps


def ulam(predicted: Ranking[int], true: Ranking[int]) -> int:
    """All labels move but those of a longest common subsequence."""
    longest: dict[int, int] = {}  # by the true position at which the subsequence ends
    for end in map(true.position, predicted.order):
        longest[end] = 1 + max((n for at, n in longest.items() if at < end), default=0)
    return len(true) - max(longest.values())


def kemeny(relation: Relation[int]) -> Optima[int]:
    """An optimum is a best first label, and then an optimum of the others."""

    @cache
    def risk(first: int, labels: tuple[int, ...]) -> Fraction:
        rest = tuple(b for b in labels if b != first)
        return sum((relation[b, first] for b in rest), least(rest))

    @cache
    def least(labels: tuple[int, ...]) -> Fraction:
        return min((risk(a, labels) for a in labels), default=Fraction(0))

    return spec.iterated_choice(
        relation.labels, lambda labels: [a for a in labels if risk(a, labels) == least(labels)]
    )


def coupling_system(r: Relation[int]) -> list[list[Fraction]]:
    m, votes = len(r.labels), spec.weighted_votes(r)
    return [[m - 1 - votes[a] if a == b else -r[a, b] for b in r.labels] for a in r.labels]


def relation_from_pairs(pairs: Mapping[tuple[int, int], Fraction]) -> Relation[int]:
    both = {**pairs, **{(b, a): 1 - r for (a, b), r in pairs.items()}}
    labels = sorted({a for a, _ in both})
    return Relation(labels, [[both.get((a, b), 0) for b in labels] for a in labels])


def plackett_luce(weights: Mapping[int, Fraction]) -> object:
    pairs = {(a, b): weights[a] / (weights[a] + weights[b]) for a, b in permutations(weights, 2)}
    return spec.plackett_luce_probability(weights, sorted(weights)), relation_from_pairs(pairs)


SECOND: dict[str, Callable[..., object]] = {
    f.__name__: f
    for f in (cayley, ulam, kemeny, coupling_system, relation_from_pairs, plackett_luce)
}


def _observe_model(code: Implementation, weights: Mapping[int, Fraction]) -> object:
    model = code.plackett_luce(weights)
    return model.probability(Ranking.from_order(sorted(weights))), model.marginals()


def _by_checker(name: str, predicted: Ranking[int], true: Ranking[int]) -> object:
    return checker.LOSSES[name](tuple(true.position(a) - 1 for a in predicted.order))


def _definition(name: str, function: object, m: int) -> Callable[..., object] | None:
    """The definition in `spec`, unless that is the function itself, is missing or is too slow."""
    plain: Callable[..., object] | None = getattr(spec, name, None)
    if name in SECOND and (plain in (None, function) or m > 4):
        return SECOND[name]
    if plain is function:
        return partial(_by_checker, name) if name in checker.LOSSES else None
    return partial(plain, max_labels=m) if plain and name in ("iterated_choice", "ric_p") else plain


def _agree(found: Any, expected: object) -> bool:
    """Equality, but for optima, which may be too many to list."""
    if not isinstance(expected, Optima):
        return bool(found == expected)
    some, wanted = list(islice(found, 30)), list(islice(expected, 30))
    order = wanted[0].order
    swapped = ((*order[:i], b, a, *order[i + 2 :]) for i, (a, b) in enumerate(pairwise(order)))
    return (
        (found.count, len(some), len(set(some))) == (expected.count, len(wanted), len(wanted))
        and all(ranking in expected for ranking in some)
        and all(
            (r in found) == (r in expected) for r in (*wanted, *map(Ranking.from_order, swapped))
        )
    )


def compare(code: Implementation, name: str, m: int) -> Cases:
    """Hold one function to its definition, on its inputs of m labels."""
    [(draw, most)] = [(draw, most) for names, draw, most in FUNCTIONS if name in names.split()]
    function: Callable[..., object] = getattr(code, name)
    if m > most or (definition := _definition(name, function, m)) is None:
        return
    if name == "plackett_luce":
        function = partial(_observe_model, code)
    for arguments in draw(Random(m), m):
        plain = [x for x in arguments if not isinstance(x, inputs.Keyword)]
        keywords = dict(x for x in arguments if isinstance(x, inputs.Keyword))
        expected = definition(*plain, **keywords)
        try:
            if _agree(found := function(*plain, **keywords), expected):
                yield
                continue
        except Exception as error:  # a wrong implementation may raise anything
            if isinstance(error, LimitError) and m > 7:
                return
            found = f"{type(error).__name__}: {error}"
        call, found, expected = (shorten(shown(x), 400) for x in (arguments, found, expected))
        raise Refuted(f"{name} gives {found}, and by definition {expected}, for {call}")


@claim("definitions", "`exactrank.spec`", "sampled", range(2, 8), spot_sizes=SPOT_SIZES)
def definitions(code: Implementation, m: int) -> Cases:
    """Each function that the other claims use agrees with its definition.

    The inputs are seeded, and have draws, zeros, ones, thirds, sevenths and margins of 10⁻⁶⁰.
    Whatever `--max-m` is, they go up to 9 labels for `kemeny`, 6 for `risk_minimizers`, and from 12
    to 2,000 for the others; past 7, code may decline by raising `LimitError`. Where `spec` is too
    slow or has no function, a second plain definition stands in. A function that is itself the one
    in `spec` is not compared with itself: a distance is held to the certificate checker's, and the
    others rest on the claims above.
    """
    for field in fields(code):
        yield from compare(code, field.name, m)
