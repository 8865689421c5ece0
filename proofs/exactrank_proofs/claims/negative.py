"""What marginals cannot do. Each witness is two distributions that look alike and share no optimum.

Showing only that some optimum of one is bad for the other would not do: another may serve both.
"""

from fractions import Fraction
from functools import partial
from typing import cast

from exactrank import Distribution, Ranking
from exactrank_proofs import checker
from exactrank_proofs.certificates import Body, Outcome, Side, envelope, witness_to_json
from exactrank_proofs.claims.statement import Cases, Certify, Claim, Refuted, claim, require
from exactrank_proofs.families import from_digits
from exactrank_proofs.implementation import Implementation, Loss

# Uniform distributions on position vectors, as HF write them.
PAIR_18 = ("1234 4321", "2143 3412")
SMALLEST_PAIR = ("123 321", "132 312")
ULAM_PAIR = ("1234 2143 2413", "1243 1423 3124")

# The risks that HF print for (18): of a distribution's own rankings, and of the other's.
PRINTED_RISKS = {
    "zero_one": (Fraction(1, 2), 1),
    "footrule": (4, 6),
    "hamming": (2, 4),
    "cayley": (1, 2),
    "ulam": (Fraction(3, 2), 2),
}
TARGET_SETS = {
    "first_target_error": ([{0}, {2}, {0, 1}], [{0}, {1}, {0, 2}]),
    "last_target_error": ([{1}, {0, 2}], [{0}, {1, 2}]),
}


def distributions(pair: tuple[str, str], m: int) -> list[Distribution[Ranking[int]]]:
    """The two distributions, with any further labels in a fixed tail."""
    return [Distribution.uniform(from_digits(tau, m) for tau in side.split()) for side in pair]


def _pair(name: str) -> tuple[str, str]:
    return ULAM_PAIR if name == "ulam" else SMALLEST_PAIR


def _id(name: str) -> str:
    return f"negative-{name.replace('_', '-')}"


def _witnesses(
    code: Implementation, loss: Loss[Outcome], pair: list[Distribution[Outcome]], m: int
) -> list[Side]:
    """The two distributions, each with its optima and their risk. They must share no optimum."""
    optima = [code.risk_minimizers(p, loss, labels=range(m)) for p in pair]
    for shared in sorted(set(optima[0]) & set(optima[1]), key=str):
        raise Refuted(f"{shared} is optimal for both {pair[0]} and {pair[1]}")
    return [
        witness_to_json(p, best, code.expected_loss(p, loss, best.first()))
        for p, best in zip(pair, optima, strict=True)
    ]


def _require_checker_to_agree(name: str, m: int, body: Body) -> None:
    try:
        checker.check_certificate(envelope(name, m, body))
    except checker.Invalid as error:
        raise Refuted(f"the independent checker disagrees: {error}") from error


def check_negative(name: str, code: Implementation, m: int) -> Cases:
    """The witness, and at m = 4 also the paper's own example."""
    loss = getattr(code, name)
    pairs = [_pair(name), PAIR_18] if m == 4 and name != "ulam" else [_pair(name)]
    for p, q in (distributions(pair, m) for pair in pairs):
        require(code.marginals(p) == code.marginals(q), "{} and {} differ in marginals", p, q)
        _require_checker_to_agree(_id(name), m, {"witnesses": _witnesses(code, loss, [p, q], m)})
        yield
    if m == 4:
        both = distributions(PAIR_18, m)
        for p, q in (both, both[::-1]):
            for predictions, printed in zip((p, q), PRINTED_RISKS[name], strict=True):
                risks = {code.expected_loss(p, loss, tau) for tau in predictions.outcomes}
                require(risks == {printed}, "the risks on (18) are {}, not {}", risks, printed)
                yield


def certify_negative(name: str, code: Implementation, m: int) -> Body:
    return {"witnesses": _witnesses(code, getattr(code, name), distributions(_pair(name), m), m)}


def _target_distributions(name: str) -> list[Distribution[frozenset[int]]]:
    return [Distribution.uniform(map(frozenset, side)) for side in TARGET_SETS[name]]


def certify_multilabel(code: Implementation, m: int) -> Body:
    first, last = (
        _witnesses(code, getattr(code, name), _target_distributions(name), m)
        for name in TARGET_SETS
    )
    return {"first_target_error": first, "last_target_error": last}


def _negative(name: str, title: str) -> Claim:
    first, second = (" and ".join(side.split()) for side in _pair(name))
    example = "The printed risks on (18) are checked" + (
        ", but (18) is no witness." if name == "ulam" else ", and (18) is a witness too."
    )
    return Claim(
        id=_id(name),
        statement=f"No function of the pairwise probabilities always minimises {title}.",
        source="HF section 5.2",
        evidence="witness",
        method=f"The uniform distributions on the position vectors {first}, and on {second}, have "
        f"equal marginals and disjoint optima. Further labels go in a fixed tail. {example}",
        sizes=range(4 if name == "ulam" else 3, 8),
        check=partial(check_negative, name),
        certify=cast("Certify", partial(certify_negative, name)),
    )


NEGATIVE_RESULTS = (
    _negative("zero_one", "the 0/1 loss"),
    _negative("footrule", "Spearman's footrule"),
    _negative("hamming", "the Hamming distance"),
    _negative("cayley", "the Cayley distance"),
    _negative("ulam", "the Ulam distance"),
)


@claim(
    "multilabel",
    "the losses are from HF section 3.3",
    "witness",
    range(3, 8),
    certify=certify_multilabel,
)
def multilabel(code: Implementation, m: int) -> Cases:
    """The probability of each label to be a target decides neither multilabel loss.

    Uniform distributions on sets of targets, with equal marginals and disjoint optima. First
    target: {0}, {2}, {0, 1} against {0}, {1}, {0, 2}. Last target: {1}, {0, 2} against {0}, {1, 2}.
    Further labels are never targets.
    """
    for name in TARGET_SETS:
        pair = _target_distributions(name)
        for label in range(m):
            p, q = (sum(x for targets, x in side.items() if label in targets) for side in pair)
            require(p == q, "label {} is a target with probabilities {} and {}", label, p, q)
        yield
    _require_checker_to_agree("multilabel", m, certify_multilabel(code, m))
