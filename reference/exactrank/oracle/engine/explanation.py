"""The report of a failed check: the smallest failing input, and the likely cause."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from exactrank import InvalidInputError, LimitError
from exactrank.oracle.engine.candidate import Candidate, Observation, Stopwatch, observe
from exactrank.oracle.engine.diagnosis import Diagnosis, diagnose, is_enough, shared_traits
from exactrank.oracle.engine.plan import SMALL, Plan
from exactrank.oracle.json_values import to_json
from exactrank.oracle.kinds.answer import Cause
from exactrank.oracle.operations.operation import Case
from exactrank.oracle.report import Report

_FIRST_SIZES = 3
_MORE_CASES_OF_A_SIZE = 5
_MOST_PROBES, _SECONDS_TO_SHRINK = 3000, 10
_EACH_LABEL_UP_TO = 70


def failure_report(
    report: Report,
    candidate: Candidate,
    plan: Plan,
    observed: Sequence[Observation],
    cause: str = "",
) -> Report:
    """The verdict is reached, so every further call is guarded: a hang must not lose it.

    A `cause` that is already known takes the place of a diagnosis.
    """
    failures = [seen for seen in observed if seen.problem]
    notes = [f"{len({seen.case for seen in failures}):,} of {report.cases:,} cases failed"]
    hung = [seen for seen in failures if seen.reply.fault == "hang"]
    # A wrong answer tells more than a crash, and a hang would take too long to shrink.
    failures = hung or [seen for seen in failures if seen.reply.answer] or failures
    fewest = min(seen.case.m for seen in failures)
    failure = min((s for s in failures if s.case.m == fewest), key=lambda s: _complexity(s.case))
    diagnosis = Diagnosis(cause) if cause else diagnose(observed, candidate.tolerance)
    if not diagnosis.cause and (traits := shared_traits(observed)):
        notes.append(f"every input that failed has {', and '.join(traits)}")
    if not hung:
        shrinker = _Shrinker(candidate, plan, failure)
        if not candidate.guarded(shrinker.run, otherwise=False):
            notes.append("shrinking was cut short, so a smaller input may fail too")
        failure = shrinker.best
        if not candidate.guarded(partial(_repeats, candidate, failure), otherwise=True):
            notes.append(
                "asked again, it was right: it depends on the earlier inputs or on chance, "
                "so the code below may not show the failure"
            )
        elif _may_be_a_convention(diagnosis, failure, plan):
            other = _other_convention(candidate, plan, observed)
            diagnosis = Diagnosis(diagnosis.cause or other.cause, other.options)
    if len(failure.batch) > 1:
        notes.append(f"the answer is right alone, and wrong in a batch of {len(failure.batch):,}")
    return replace(
        report,
        status="failed",
        counterexample=failure.counterexample(candidate.code(failure.batch, failure.case)),
        diagnosis=diagnosis.cause,
        notes=(*notes, *report.notes),
        passing_call=candidate.call(dict(diagnosis.options)) if diagnosis.options else "",
    )


def _may_be_a_convention(diagnosis: Diagnosis, failure: Observation, plan: Plan) -> bool:
    """None is the cause of a failure that comes only in a batch, or after all the first sizes."""
    if len(failure.batch) > 1 or failure.case.m > max(SMALL, *plan.sizes()[:_FIRST_SIZES]):
        return False
    cause, misreadings = diagnosis.cause, (Cause.INVERSE, Cause.BASE, Cause.REVERSED)
    return not cause or (cause.startswith(misreadings) and not diagnosis.options)


def _repeats(candidate: Candidate, failure: Observation) -> bool:
    """Whether it fails with no other input before it, as it will in the code of the report."""

    def fails() -> bool:
        again = observe(candidate, failure.batch)
        return any(seen.problem or seen.declined for seen in again if seen.case is failure.case)

    candidate.restart()
    return fails() and fails()


def _other_convention(candidate: Candidate, plan: Plan, seen: Sequence[Observation]) -> Diagnosis:
    """A bug that makes code crash shows only when the code is asked in its own convention."""
    small = (m for m in plan.sizes() if m <= SMALL)
    more = [case for m in small for case in plan.cases(m)[:_MORE_CASES_OF_A_SIZE]]
    cases = [*dict.fromkeys(one.case for one in seen), *more]
    for meaning, options, other in candidate.other_conventions() if is_enough(cases) else ():
        if other.guarded(partial(_is_right, other, cases), otherwise=False):
            return Diagnosis(meaning, tuple(options.items()))
    return Diagnosis()


def _is_right(candidate: Candidate, cases: Sequence[Case]) -> bool:
    answers = (seen for batch in candidate.batches(cases) for seen in observe(candidate, batch))
    return all(seen.reply.answer and not seen.problem for seen in answers)


def _complexity(case: Case) -> tuple[int, int, str]:
    """Fewer labels first, then a shorter JSON text, then an earlier one."""
    text = to_json(case.input.to_json())
    return case.m, len(text), text


class _Shrinker:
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
        self.exhausted |= self._probes > _MOST_PROBES or self._watch.is_past(_SECONDS_TO_SHRINK)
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
        for others in chain(([other] for other in dict.fromkeys(batch)), longer):
            if self._fails(case, others):
                return

    def _drop_labels(self) -> None:
        while not self.exhausted:
            case = self.best.case
            m = case.m
            labels = reversed(range(m)) if m <= _EACH_LABEL_UP_TO else (m - 1, 0)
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
        now = _complexity(case)
        for simpler in filter(None, self._simpler(case)):
            if self.exhausted:
                break
            if _complexity(simpler) < now and self._fails(simpler):
                return True
        return False

    def _relabelled(self, case: Case, kept: Sequence[int]) -> Case | None:
        """The case on these labels alone, which are renamed 0, 1, ... in the order given."""
        with suppress(InvalidInputError):
            return self._plan.case(case.input.restricted(kept))
        return None

    def _simpler(self, case: Case) -> Iterator[Case | None]:
        """Cases of the same size that may be simpler."""
        given = case.input
        for field in given:
            if labels := field.sorted_labels(given[field]):
                yield self._relabelled(case, labels)
            for other in field.shrink(given[field], case.m):
                yield self._plan.case(given | field(other))
