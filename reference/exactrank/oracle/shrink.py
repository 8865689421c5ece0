"""Making a failing input as small and plain as it can be while it still fails."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations
from typing import Any

from exactrank.errors import InvalidInputError, LimitError
from exactrank.oracle.candidate import Candidate, Observation, Stopwatch, observe
from exactrank.oracle.cases import Case
from exactrank.oracle.json_values import Outcome, spell, to_json
from exactrank.oracle.samples import relation_from
from exactrank.ranking import Ranking

MAX_PROBES = 3000
SECONDS = 10
EACH_LABEL_UP_TO = 70
EACH_ENTRY_UP_TO = 12


def complexity(case: Case) -> tuple[int, int, str]:
    """Fewer labels first, then a shorter spelling, then an earlier one."""
    text = to_json(spell(case.input))
    return case.m, len(text), text


class Shrinker:
    """Keeps the simplest input that fails in the same way: by a wrong answer, or the same fault."""

    def __init__(self, candidate: Candidate, failure: Observation, min_labels: int) -> None:
        self.best, self.exhausted = failure, False
        self._candidate, self._min_labels = candidate, min_labels
        self._probes, self._watch = 0, Stopwatch()

    def run(self) -> None:
        if len(self.best.batch) > 1 and not self._fails(self.best.case):
            self._shrink_batch()
            return
        while True:
            self._drop_labels()
            if not self._simplify():
                return

    def _fails(self, case: Case, company: Sequence[Case] = ()) -> bool:
        """Try a case, and keep it if it fails."""
        self._probes += 1
        self.exhausted |= self._probes > MAX_PROBES or self._watch.is_past(SECONDS)
        if self.exhausted or case.m < self._min_labels:
            return False
        try:
            case.solution  # noqa: B018 (raises where the smaller input is not a valid one)
        except (InvalidInputError, LimitError):
            return False
        seen = observe(self._candidate, [*company, case])[-1]
        self.exhausted = seen.reply.fault == "hang"
        if seen.problem is None or seen.reply.fault != self.best.reply.fault:
            return False
        self.best = seen
        return True

    def _shrink_batch(self) -> None:
        """The case is right alone, so look for one other that spoils it."""
        case = self.best.case
        any(self._fails(case, [other]) for other in self.best.batch)

    def _drop_labels(self) -> None:
        while not self.exhausted:
            case = self.best.case
            m = case.m
            labels = reversed(range(m)) if m <= EACH_LABEL_UP_TO else (m - 1, 0)
            smaller = (_relabelled(case, [*range(x), *range(x + 1, m)]) for x in labels)
            if m == 1 or not any(map(self._fails, filter(None, smaller))):
                return
            # It fails with one label less, so perhaps with far fewer: bisect.
            low = 0
            while self.best.case.m - low > 1 and not self.exhausted:
                middle = (low + self.best.case.m) // 2
                part = _relabelled(self.best.case, range(middle))
                if part is None or not self._fails(part):
                    low = middle

    def _simplify(self) -> bool:
        case = self.best.case
        now = complexity(case)
        for plainer in _plainer(case):
            if self.exhausted:
                break
            if complexity(plainer) < now and self._fails(plainer):
                return True
        return False


def _relabelled(case: Case, kept: Sequence[int]) -> Case | None:
    """The case on these labels alone, which are renamed 0, 1, ... in the order given."""
    given, name = case.input, {label: i for i, label in enumerate(kept)}
    if "target" in given and given["target"] not in name:
        return None

    def ranking(old: Ranking[int]) -> Ranking[int]:
        return Ranking.from_order([name[label] for label in old.order if label in name])

    def changed(field: str, value: Any) -> Any:
        match field:
            case "predicted" | "true":
                return ranking(value)
            case "target":
                return name[value]
            case "targets":
                return tuple(name[label] for label in value if label in name)
            case "k":
                return max(1, sum(label in name for label in given["predicted"].order[:value]))
            case "weights":
                places = zip(value, given["predicted"].order, strict=True)
                return tuple(weight for weight, label in places if label in name)
            case "costs":
                return tuple(value[label] for label in kept)
            case "distribution":
                return tuple(Outcome(ranking(old), p) for old, p in value)
            case "relation":
                return relation_from(len(kept), (value[pair] for pair in combinations(kept, 2)))
        return value

    return case.with_input(**{field: changed(field, value) for field, value in given.items()})


def _plainer(case: Case) -> Iterator[Case]:
    """Cases of the same size that may be simpler. Dyadic numbers stay dyadic."""
    small = case.m <= EACH_ENTRY_UP_TO
    for field, value in case.input.items():
        if isinstance(value, Ranking) and (renamed := _relabelled(case, value.order)):
            yield renamed
        for other in _plainer_values(field, value, small):
            yield case.with_input(**{field: other})


def _plainer_values(field: str, value: Any, small: bool) -> Iterator[Any]:
    if field in ("predicted", "true"):
        yield from _plainer_rankings(value, small)
    elif field in ("target", "k"):
        yield from range(min(value, EACH_ENTRY_UP_TO))
    elif field == "targets":
        yield from (value[:1], value[-1:], tuple(sorted(value)))
        yield from (value[:i] + value[i + 1 :] for i in range(len(value)) if small)
    elif field in ("weights", "costs"):
        yield from _rounded(value, small)
    elif field == "relation":
        m = len(value.labels)
        upper = tuple(value[pair] for pair in combinations(range(m), 2))
        yield from (relation_from(m, entries) for entries in _rounded(upper, small))
    elif field == "distribution":
        yield from _plainer_distributions(value, small)


def _plainer_rankings(ranking: Ranking[int], small: bool) -> Iterator[Ranking[int]]:
    order = ranking.order
    yield Ranking.from_order(sorted(order))
    for i in range(len(order) - 1 if small else 0):
        yield Ranking.from_order([*order[:i], order[i + 1], order[i], *order[i + 2 :]])


def _rounded(numbers: tuple[Fraction, ...], each: bool) -> Iterator[tuple[Fraction, ...]]:
    """The numbers on ever finer grids: all at once, then one at a time."""
    for steps in (1, 2, 4, 16, 256):
        coarse = tuple(Fraction(round(x * steps), steps) for x in numbers)
        yield coarse
        for i in range(len(numbers) if each else 0):
            if coarse[i] != numbers[i]:
                yield (*numbers[:i], coarse[i], *numbers[i + 1 :])


def _plainer_distributions(
    outcomes: tuple[Outcome, ...], small: bool
) -> Iterator[tuple[Outcome, ...]]:
    rankings, ps = [ranking for ranking, _ in outcomes], tuple(p for _, p in outcomes)
    yield from ((Outcome(ranking, Fraction(1)),) for ranking in rankings)
    for i in range(len(outcomes) if len(outcomes) > 1 else 0):
        (heir, p), *others = outcomes[:i] + outcomes[i + 1 :]
        yield (Outcome(heir, p + ps[i]), *others)
    for rest in _rounded(ps[1:], each=False):
        yield tuple(map(Outcome, rankings, chain([1 - sum(rest, Fraction(0))], rest)))
    for i, (ranking, p) in enumerate(outcomes):
        for other in _plainer_rankings(ranking, small):
            yield (*outcomes[:i], Outcome(other, p), *outcomes[i + 1 :])
