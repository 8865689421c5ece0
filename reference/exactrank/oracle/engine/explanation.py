"""The report of a failed check: the smallest failing input, and the likely cause."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from exactrank.oracle.engine.candidate import Candidate, Observation, observe
from exactrank.oracle.engine.diagnosis import Diagnosis, diagnose, shared_traits
from exactrank.oracle.engine.plan import SMALL, Plan
from exactrank.oracle.engine.shrink import Shrinker, complexity
from exactrank.oracle.kinds.answer import BASE, INVERSE, REVERSED
from exactrank.oracle.operations.operation import Case
from exactrank.oracle.report import Report

_FIRST_SIZES = 3
_MORE_CASES_OF_A_SIZE = 5


def explained(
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
    failure = min((s for s in failures if s.case.m == fewest), key=lambda s: complexity(s.case))
    diagnosis = Diagnosis(cause) if cause else diagnose(observed, candidate.tolerance)
    if not diagnosis.cause and (traits := shared_traits(observed)):
        notes.append(f"every input that failed has {', and '.join(traits)}")
    if not hung:
        shrinker = Shrinker(candidate, plan, failure)
        finished = candidate.guarded(shrinker.run, otherwise=False)
        failure = shrinker.best
        if not finished:
            notes.append("shrinking was cut short, so a smaller input may fail too")
        if not candidate.guarded(partial(_repeats, candidate, failure), otherwise=True):
            notes.append(
                "asked again, it was right: it depends on the earlier inputs or on chance, "
                "so the code below may not show the failure"
            )
        # A convention that is right for all the first sizes is not the cause of a later failure.
        elif _may_be_a_convention(diagnosis) and fewest <= max(SMALL, *plan.sizes()[:_FIRST_SIZES]):
            other = _other_convention(candidate, plan, observed)
            diagnosis = Diagnosis(diagnosis.cause or other.cause, other.options)
    if len(failure.batch) > 1:
        notes.append(f"the answer is right alone, and wrong in a batch of {len(failure.batch):,}")
    found = failure.counterexample(candidate.code(failure.batch, failure.case))
    return replace(
        report,
        counterexample=found,
        diagnosis=diagnosis.cause,
        notes=(*notes, *report.notes),
        passing_call=candidate.call(dict(diagnosis.options)) if diagnosis.options else "",
    )


def _may_be_a_convention(diagnosis: Diagnosis) -> bool:
    cause = diagnosis.cause
    return not cause or (cause.startswith((INVERSE, BASE, REVERSED)) and not diagnosis.options)


def _repeats(candidate: Candidate, failure: Observation) -> bool:
    """Whether it fails with no other input before it, as it will in the code of the report."""
    candidate.restart()
    again = (observe(candidate, failure.batch) for _ in range(2))
    return all(
        any(s.problem or s.declined for s in seen if s.case is failure.case) for seen in again
    )


def _other_convention(
    candidate: Candidate, plan: Plan, observed: Sequence[Observation]
) -> Diagnosis:
    """A bug that makes code crash shows only when the code is asked in its own convention."""
    small = (m for m in plan.sizes() if m <= SMALL)
    more = [case for m in small for case in plan.cases(m)[:_MORE_CASES_OF_A_SIZE]]
    cases = [*dict.fromkeys(seen.case for seen in observed), *more]
    for meaning, options, other in candidate.other_conventions():
        if other.guarded(partial(_is_right, other, cases), otherwise=False):
            return Diagnosis(meaning, tuple(options.items()))
    return Diagnosis()


def _is_right(candidate: Candidate, cases: Sequence[Case]) -> bool:
    answers = (seen for batch in candidate.batches(cases) for seen in observe(candidate, batch))
    return all(seen.reply.answer and not seen.problem for seen in answers)
