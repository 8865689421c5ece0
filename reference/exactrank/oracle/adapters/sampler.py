"""Checking a sampler of rankings against its exact law."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, Literal

from exactrank import Distribution, InvalidInputError, Mallows, PlackettLuce, Ranking, marginals
from exactrank.errors import require_within
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.bugs import PERMUTATIONS
from exactrank.oracle.kinds.calling import in_sequence, inverse, require_one_of, to_builtins
from exactrank.oracle.kinds.field import Labels
from exactrank.oracle.report import CheckFailedError, Counterexample, Report, require_pass
from exactrank.ranking import L, natural_order
from exactrank.scalar import whole

MAX_SAMPLED_LABELS = 200
MAX_DRAWN_LABELS = 10_000_000


def check_sampler(
    sample: Callable[[int], object],
    law: Distribution[Ranking[L]] | Mallows[L] | PlackettLuce[L],
    *,
    rankings: Literal["order", "positions"] = "order",
    base: Literal[0, 1] | None = None,
    samples: int = 20_000,
    false_alarm: float = 1e-6,
) -> Report:
    """Check that `sample(n)` returns n independent rankings that follow the law. Return the report
    if it passes, and otherwise raise `CheckFailedError` with the event that is furthest off.

    A right sampler fails with a probability of at most `false_alarm`. Each ranking is a `Ranking`,
    the labels best first, or with `rankings="positions"` the place of each label in sorted order.
    `base` is the first place, 1 by default; in an order of the labels 0..m-1 it is the first label.
    """
    __tracebackhide__ = True
    require_one_of(rankings, "rankings", "order", "positions")
    require_one_of(base, "base", 0, 1, None)
    if not callable(sample):
        raise InvalidInputError(f"the first argument must be a function, not {sample!r}")
    if not isinstance(law, Distribution | Mallows | PlackettLuce):
        raise InvalidInputError("law must be a Distribution of rankings, Mallows or PlackettLuce")
    if whole(samples, "samples") < 100 or not 0 < false_alarm < 1:
        raise InvalidInputError("samples must be 100 or more, and false_alarm between 0 and 1")
    known = marginals(law).labels if isinstance(law, Distribution) else law.labels
    labels, m = natural_order(known), len(known)
    require_within(m, MAX_SAMPLED_LABELS, "labels of a sampler")
    require_within(m * samples, MAX_DRAWN_LABELS, "labels in all the samples")
    from exactrank.oracle.adapters.laws import events_of, law_of  # which loads numpy

    chances = law_of(law, labels)
    names: Sequence[Hashable] = labels
    if rankings == "positions" or (base and list(labels) == list(range(m))):
        names = range(m) if base == 0 else range(1, m + 1)
    drawn = _orders(sample(samples), samples, labels, names, rankings == "positions")
    events = list(events_of(chances, labels, drawn))
    worst = max(events, key=lambda event: event.surprise)
    most = math.log(2 * len(events) / false_alarm)  # by the union bound over all the events
    note = f"a right sampler fails with a probability of at most {false_alarm:g}"
    report = Report("sampler", "passed", samples, m, notes=(note,))
    if worst.surprise <= most:
        # By Pinsker's and Hoeffding's inequalities.
        least = (math.sqrt(most) + math.sqrt(math.log(100))) / math.sqrt(2 * samples)
        had = f"{len(events):,} events: pairs, positions, first labels and repeated draws"
        small = f"errors under {least:.2g} in a probability; a larger one is caught 99 times in 100"
        lacked = (small,) if chances.listed else (small, "the frequency of each whole ranking")
        return require_pass(replace(report, covered=(had,), not_covered=lacked))
    causes = []
    for name, _, permute in PERMUTATIONS:
        misread = events_of(chances, labels, [tuple(permute(order)) for order in drawn])
        if all(event.surprise <= most for event in misread):
            causes.append(f"{name}: read so, the rankings pass")
    right, frequency = float(worst.probability), float(worst.times / worst.trials)
    problem = f"{worst.words} in {worst.times:,} of {worst.trials:,} draws"
    problem += f", but the probability of that is {right:.4g}"
    code = f"print(sample({samples}))"
    found = Counterexample(m, {"samples": samples}, right, frequency, problem, code)
    cause = "; or ".join(causes) or None
    raise CheckFailedError(replace(report, status="failed", counterexample=found, diagnosis=cause))


def _orders(
    result: Any, samples: int, labels: Sequence[Hashable], names: Sequence[Hashable], places: bool
) -> list[Labels]:
    """What the sampler returned, as indices into `labels`. A row's entries are among `names`."""
    if hasattr(result, "iterrows"):
        result = (row for _, row in result.iterrows())
    rows = in_sequence(to_builtins(result, depth=0))
    rows = list(rows) if isinstance(rows, Iterator | tuple) else rows
    if not isinstance(rows, list) or len(rows) != samples:
        raise _malformed(f"sample({samples}) must return {samples:,} rankings")
    of_name, of_label = ({x: i for i, x in enumerate(some)} for some in (names, labels))
    orders = []
    row: Any
    for row in rows:
        if places and hasattr(row, "keys") and set(row.keys()) == set(labels):
            row = [row[label] for label in labels]
        row = to_builtins(row, depth=0) if places else in_sequence(to_builtins(row, depth=0))
        if isinstance(row, Mapping | Set):
            raise _malformed(f"{abridged(repr(row))} is not a list, so it has no order")
        index = of_label if isinstance(row, Ranking) else of_name
        try:
            order = [index[entry] for entry in (row.order if index is of_label else row)]
        except (KeyError, TypeError):
            order = []
        if sorted(order) != list(range(len(labels))):
            wanted = abridged(repr(list(names)))
            raise _malformed(f"{abridged(repr(row))} does not hold each of {wanted}")
        orders.append(tuple(inverse(order) if places and index is of_name else order))
    return orders


def _malformed(problem: str) -> CheckFailedError:
    return CheckFailedError(Report("sampler", "failed", notes=(problem,)))
