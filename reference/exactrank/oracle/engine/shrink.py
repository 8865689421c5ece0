"""Making a failing input as small and plain as it can be while it still fails."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.engine.candidate import Candidate, Observation, Stopwatch, observe
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.json_values import to_json
from exactrank.oracle.operations.operation import Case

MAX_PROBES = 3000
SECONDS = 10
EACH_LABEL_UP_TO = 70


def complexity(case: Case) -> tuple[int, int, str]:
    """Fewer labels first, then a shorter JSON text, then an earlier one."""
    text = to_json(case.input.to_json())
    return case.m, len(text), text


class Shrinker:
    """Keeps the simplest input that fails in the same way: by a wrong answer, or the same fault."""

    def __init__(self, candidate: Candidate, plan: Plan, failure: Observation) -> None:
        self.best, self.exhausted = failure, False
        self._candidate, self._plan = candidate, plan
        self._probes, self._watch = 0, Stopwatch()

    def run(self) -> bool:
        """Shrink. Returns whether that came to an end within its limits."""
        if len(self.best.batch) > 1 and not self._fails(self.best.case):
            self._shrink_batch()
            return not self.exhausted
        self._drop_labels()
        while self._simplify():
            self._drop_labels()
        return not self.exhausted

    def _fails(self, case: Case, company: Sequence[Case] = ()) -> bool:
        """Try a case, and keep it if it fails."""
        self._probes += 1
        self.exhausted |= self._probes > MAX_PROBES or self._watch.is_past(SECONDS)
        if self.exhausted or case.m < self._plan.min_labels:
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
        """The case is right alone, so look for one other that spoils it, or for enough others."""
        case, batch = self.best.case, self.best.batch
        longer = (batch[: 2**k] for k in range(1, (len(batch) - 1).bit_length()))
        any(
            self._fails(case, others)
            for others in chain(([other] for other in dict.fromkeys(batch)), longer)
        )

    def _drop_labels(self) -> None:
        while not self.exhausted:
            case = self.best.case
            m = case.m
            labels = reversed(range(m)) if m <= EACH_LABEL_UP_TO else (m - 1, 0)
            smaller = (self._relabelled(case, [*range(x), *range(x + 1, m)]) for x in labels)
            if m == 1 or not any(map(self._fails, filter(None, smaller))):
                return
            # It fails with one label less, so perhaps with far fewer: bisect.
            low = 0
            while self.best.case.m - low > 1 and not self.exhausted:
                middle = (low + self.best.case.m) // 2
                part = self._relabelled(self.best.case, range(middle))
                if part is None or not self._fails(part):
                    low = middle

    def _simplify(self) -> bool:
        case = self.best.case
        now = complexity(case)
        for plainer in filter(None, self._plainer(case)):
            if self.exhausted:
                break
            if complexity(plainer) < now and self._fails(plainer):
                return True
        return False

    def _relabelled(self, case: Case, kept: Sequence[int]) -> Case | None:
        """The case on these labels alone, which are renamed 0, 1, ... in the order given."""
        with suppress(InvalidInputError):
            return self._plan.case(case.input.restricted(kept))
        return None

    def _plainer(self, case: Case) -> Iterator[Case | None]:
        """Cases of the same size that may be simpler."""
        given = case.input
        for field in given:
            if labels := field.sorted_labels(given[field]):
                yield self._relabelled(case, labels)
            for other in field.plainer(given[field], case.m):
                yield self._plan.case(given | field(other))
