"""The report of a failed check: the smallest failing input, and the likely cause."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, product
from typing import Any, NamedTuple, TypeAlias

from exactrank import ExactrankError, InvalidInputError, LimitError
from exactrank.oracle.engine.candidate import Candidate, Observation, Stopwatch, observe
from exactrank.oracle.engine.plan import SMALL, Plan
from exactrank.oracle.json_values import to_json
from exactrank.oracle.kinds.answer import TOLERANCES, Answer, Tolerance, solution_of
from exactrank.oracle.kinds.bugs import Cause, KnownBug
from exactrank.oracle.kinds.calling import nearest_float
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Case, Operation
from exactrank.oracle.report import Report

_FIRST_SIZES = 3
_MORE_CASES_OF_A_SIZE = 5
_MOST_PROBES, _SECONDS_TO_SHRINK = 3000, 10
_EACH_LABEL_UP_TO = 70
_QUICK_UP_TO = 33
_THEN = ", and then "
_ENOUGH_CASES = 10
"""Fewer are too few to name a cause, unless their answers are varied."""

Suspect: TypeAlias = tuple[KnownBug, Operation]
"""A bug, and the operation whose answers it gives."""


class Diagnosis(NamedTuple):
    """The likely cause, if any, and the options under which the implementation is right, if any."""

    cause: str | None = None
    options: tuple[tuple[str, object], ...] = ()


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
    if not diagnosis.cause and (traits := _shared_traits(observed)):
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
            other = _other_convention(candidate, plan, observed, failure)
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
    """One that is right for all the first sizes is not the cause of a later failure."""
    if failure.case.m > max(SMALL, *plan.sizes()[:_FIRST_SIZES]):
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


def _other_convention(
    candidate: Candidate, plan: Plan, seen: Sequence[Observation], failure: Observation
) -> Diagnosis:
    """A bug that makes code crash shows only when the code is asked in its own convention."""
    small = (m for m in plan.sizes() if m <= SMALL)
    more = [case for m in small for case in plan.cases(m)[:_MORE_CASES_OF_A_SIZE]]
    cases = [*dict.fromkeys(one.case for one in seen), *more]
    for meaning, options, other in candidate.other_conventions() if _is_enough(cases) else ():
        batches = [*other.batches(cases), failure.batch]  # it may fail only in that company
        if other.guarded(partial(_is_right, other, batches), otherwise=False):
            return Diagnosis(meaning, tuple(options.items()))
    return Diagnosis()


def _is_right(candidate: Candidate, batches: Sequence[Sequence[Case]]) -> bool:
    answers = (seen for batch in batches for seen in observe(candidate, batch))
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


def _is_enough(evidence: Sequence[Case]) -> bool:
    """Whether it would be a coincidence if a bug that the code does not have fitted these cases.

    One or two numbers are fitted by many bugs. An order of m labels counts as m - 1 numbers.
    """
    if len(evidence) >= _ENOUGH_CASES:
        return True
    if evidence and evidence[0].operation.result.has_optima:
        return sum(case.m - 1 for case in evidence) > 2
    return len({number for case in evidence for number in case.solution.numbers}) > 2


def diagnose(observed: Sequence[Observation], tolerance: Tolerance) -> Diagnosis:
    """Each bug that explains all the observations."""
    evidence = [seen for seen in observed if not seen.declined]
    evidence.sort(key=lambda seen: (seen.case.m, seen.problem is None))
    # Large cases that passed come last: they take long, and seldom rule a suspect out.
    evidence.sort(key=lambda seen: seen.case.m > SMALL and seen.problem is None)
    failed = [seen for seen in evidence if seen.problem]
    wrong = [(seen.case, seen.reply.answer) for seen in failed if seen.reply.answer]
    if not wrong or not _is_enough([seen.case for seen in evidence]):
        return Diagnosis()
    close = (not case.judge(answer, TOLERANCES["float32"]) for case, answer in wrong)
    if len(wrong) == len(failed) and all(close):
        return Diagnosis(_rounding(evidence, tolerance))
    # A few failures, of all sizes that are quick, rule most suspects out at once.
    quick = [seen for seen in failed if seen.case.m <= _QUICK_UP_TO]
    few = quick[:: 1 + len(quick) // 32]
    for suspects in _suspects(wrong):
        named: dict[str, KnownBug] = {}
        for bug, computed in suspects:
            if (cause := _cause_of(bug)) in named or (few and not _support(bug, computed, few)):
                continue
            if _is_enough(_support(bug, computed, evidence)):
                named[cause] = bug
        if named:
            words = "; or ".join(f"{bug.name}: {bug.meaning}" for bug in named.values())
            return Diagnosis(words, next((x.options for x in named.values() if x.options), ()))
    return Diagnosis()


def _cause_of(bug: KnownBug) -> str:
    """Two losses that both fit are two causes. Otherwise the first wording is enough."""
    if bug.name == Cause.ANOTHER:
        return bug.meaning.partition(_THEN)[0]
    return Cause.CONVENTION if bug.name == Cause.OPTIMISTIC else bug.name


def _shared_traits(observed: Sequence[Observation]) -> list[str]:
    """The traits of every failing input, if enough others of such sizes lack them and pass."""

    def traits(case: Case) -> list[str]:
        return [trait for field in case.input for trait in field.traits(case.input)]

    failed = [seen.case for seen in observed if seen.problem]
    fewest = min(case.m for case in failed)
    passed = [traits(seen.case) for seen in observed if not seen.problem and seen.case.m >= fewest]
    common = set.intersection(*(set(traits(case)) for case in failed))
    share = len(failed) / (len(failed) + len(passed))
    return [t for t in sorted(common) if share * sum(t not in others for others in passed) >= 4]


def _support(bug: KnownBug, computed: Operation, evidence: Sequence[Observation]) -> list[Case]:
    """The cases whose answers the bug gives; none if one goes against it, or none of them failed.

    A case does not count if the bug's formula is undefined on it, or its input would not be asked.
    """
    fitted = []
    for seen in evidence:
        case = seen.case
        # Among many labels the worst rounding, m · ε, would let any random answer pass for another.
        usual_rounding = replace(bug.tolerance, epsilon=bug.tolerance.epsilon / math.isqrt(case.m))
        try:
            changes = bug.misread(case.input)
            given = (case.input | changes).only(computed.fields)
            if not computed.cases.precondition(given):
                continue
            if changes.values or bug.solve or computed is not case.operation:
                case = Case(computed, given, certified=bug.solve and solution_of(bug.solve(given)))
            answer = bug.corrected(case, seen.reply.answer or Answer())
            if computed.result.key != seen.case.operation.result.key:
                answer = replace(answer, numbers=None)
            problem = case.judge(answer, usual_rounding)
        except (ZeroDivisionError, IndexError, OverflowError, InvalidInputError):
            continue
        except ExactrankError:
            return []
        if problem or (answer.numbers is None and not answer.orders):
            return []
        fitted.append(seen)
    return [seen.case for seen in fitted] if any(seen.problem for seen in fitted) else []


def _rounding(evidence: Sequence[Observation], tolerance: Tolerance) -> str | None:
    """The cause, if any, of wrong answers that are all within float32's tolerance.

    It is not rounding if a tie set is wrong though each order is right. That tolerance grows with
    m until it hides real mistakes, so where the failures start late, all the numbers from there on
    must be float32's.
    """
    if tolerance.rounded_to:
        return f"{Cause.ROUNDING}: every answer is close, but not always the nearest float"
    first = min(seen.case.m for seen in evidence if seen.problem)
    late = first > SMALL
    for seen in evidence:
        case, answer = seen.case, replace(seen.reply.answer or Answer(), count=None, limit=None)
        numbers, counted = answer.numbers or (), case.operation.result.counted
        if seen.problem and not case.judge(answer, TOLERANCES["exact"]):
            return None
        if seen.problem and late and not any(numbers):
            return None
        if not late:
            numbers = tuple(x for x in numbers if seen.problem and counted and x.denominator == 1)
        if case.m >= first and any(x != nearest_float(x, "float32") for x in numbers):
            return None
    advice = "so look for an added epsilon, or declare the arithmetic in use"
    return f"{Cause.ROUNDING}: every answer is right to float32's precision, {advice}"


def _suspects(wrong: Sequence[tuple[Case, Answer]]) -> Iterator[list[Suspect]]:
    """One bug or convention; failing that, one of each; and last, a plain relation."""
    operation = wrong[0][0].operation
    bugs = [(bug, operation) for bug in _known_bugs(operation, [case for case, _ in wrong])]
    bugs += _other_operations(operation)
    conventions = _conventions(operation)
    yield bugs + [(convention, operation) for convention in conventions]
    # Pairs of a bug in an answer's scale and a convention are too many, and seldom the cause.
    paired = [x for x in bugs if x[0].name not in (Cause.NORMALISED, Cause.OVERFLOW)]
    yield [(_both(bug, other), computed) for bug, computed in paired for other in conventions]
    if len(wrong) > 1:  # some factor fits any one wrong answer
        yield [(bug, operation) for bug in operation.result.fallback_diagnoses(*wrong[-1])]


def _known_bugs(operation: Operation, failed: Sequence[Case]) -> Iterator[KnownBug]:
    """Those of its kinds, and its own. One with places is tried in all at once, then in each."""
    of_inputs = [bug for field in operation.fields for bug in field.known_bugs()]
    for choice in operation.choices:
        of_inputs += () if choice.usual else _mistaken(choice, {x.input[choice] for x in failed})
    placed: dict[str, list[KnownBug]] = {}
    for bug in (*of_inputs, *operation.result.known_bugs(), *operation.known_bugs):
        if bug.place:
            placed.setdefault(bug.meaning, []).append(bug)
        else:
            yield bug
    for meaning, alike in placed.items():
        together = replace(reduce(_both, alike), place=" and ".join(one.place for one in alike))
        for one in [together, *alike] if len(alike) > 1 else alike:
            yield replace(one, meaning=f"{meaning} {one.place}")


def _mistaken(choice: Choice[str], failed: Set[str]) -> Iterator[KnownBug]:
    """For a choice that is always passed: the bugs of using one value for those that failed."""

    def misread(used: str, given: Input) -> Input:
        return choice(used) if given[choice] in failed else Input({})

    for used in choice.values:
        meaning = f"{used} is used in place of {', '.join(sorted(failed))}"
        yield KnownBug(Cause.ANOTHER, meaning, partial(misread, used))


def _other_operations(operation: Operation) -> Iterator[Suspect]:
    """Those that have such an answer, and no other input."""
    for other in OPERATIONS.values():
        other = other.taking({field.name for field in operation.fields})
        one, two = type(other.result), type(operation.result)
        alike = issubclass(one, two) or issubclass(two, one)
        if alike and other.name != operation.name and set(other.fields) <= set(operation.fields):
            raw = operation.normalises == other.name or other.normalises == operation.name
            meaning = f"the answers are those of {other.name}"
            yield KnownBug(Cause.NORMALISED if raw else Cause.ANOTHER, meaning), other


def _conventions(operation: Operation) -> list[KnownBug]:
    """Each combination of changes to the conventions: the usual values and the fewest first."""
    options = [[None, *((c, v) for v in c.effects)] for c in operation.choices if c.usual]
    changes = [dict(filter(None, some)) for some in product(*options) if any(some)]
    changes.sort(key=lambda some: (any(v in c.extra for c, v in some.items()), len(some)))
    return list(map(_under, changes))


def _under(changes: Mapping[Choice[Any], str]) -> KnownBug:
    """The bug of following these conventions."""
    if unsound := [c.effects[v] for c, v in changes.items() if v in c.unsound]:
        return KnownBug(Cause.OPTIMISTIC, unsound[0], lambda given: Input(changes))
    words = ", ".join(f'{c.name}="{v}" ({c.effects[v]})' for c, v in changes.items())
    bug = KnownBug(Cause.CONVENTION, f"it is right with {words}", lambda given: Input(changes))
    return replace(bug, options=tuple((c.name, v) for c, v in changes.items()))


def _both(first: KnownBug, second: KnownBug) -> KnownBug:
    return replace(
        first,
        misread=lambda given: (changes := first.misread(given)) | second.misread(given | changes),
        corrected=lambda q, answer: second.corrected(q, first.corrected(q, answer)),
        meaning=f"{first.meaning}{_THEN}{second.meaning}",
        options=first.options + second.options if first.options and second.options else (),
    )
