"""Making a failing input as small and plain as it can be while it still fails."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.engine.candidate import Candidate, Observation, Stopwatch, observe
from exactrank.oracle.json_values import to_json
from exactrank.oracle.operations.operation import Case

MAX_PROBES = 3000
SECONDS = 10
EACH_LABEL_UP_TO = 70


def complexity(case: Case) -> tuple[int, int, str]:
    """Fewer labels first, then a shorter spelling, then an earlier one."""
    text = to_json(case.input.spelled())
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
    with suppress(InvalidInputError):
        return case.with_input(case.input.restricted(kept))
    return None


def _plainer(case: Case) -> Iterator[Case]:
    """Cases of the same size that may be simpler."""
    given = case.input
    for field in given:
        if (labels := field.sorted_labels(given[field])) and (renamed := _relabelled(case, labels)):
            yield renamed
        for other in field.plainer(given[field], case.m):
            yield case.with_input(given | field(other))
