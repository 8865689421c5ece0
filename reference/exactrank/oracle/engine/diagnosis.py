"""Naming the likely cause of a failure: a bug under which every answer would be right."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from exactrank import ExactrankError, InvalidInputError
from exactrank.oracle.engine.candidate import Observation
from exactrank.oracle.engine.plan import SMALL
from exactrank.oracle.kinds.answer import (
    TOLERANCES,
    Answer,
    Cause,
    KnownBug,
    Tolerance,
    solution_of,
)
from exactrank.oracle.kinds.calling import nearest_float
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Case, Operation

ENOUGH_CASES = 10
"""Fewer are too few to name a cause, unless their answers are varied."""

Suspect: TypeAlias = tuple[KnownBug, Operation]
"""A bug, and the operation whose answers it gives."""
_QUICK_UP_TO = 33
_THEN = ", and then "


class Diagnosis(NamedTuple):
    """The likely cause, if any, and the options under which the implementation is right, if any."""

    cause: str | None = None
    options: tuple[tuple[str, object], ...] = ()


def is_enough(evidence: Sequence[Case]) -> bool:
    """Whether it would be a coincidence if a bug that the code does not have fitted these cases.

    One or two numbers are fitted by many bugs. An order of m labels counts as m - 1 numbers.
    """
    if len(evidence) >= ENOUGH_CASES:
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
    if not wrong or not is_enough([seen.case for seen in evidence]):
        return Diagnosis()
    close = (not case.judge(answer, TOLERANCES["float32"]) for case, answer in wrong)
    if len(wrong) == len(failed) and all(close):
        return Diagnosis(_rounding(evidence, tolerance))
    # A few failures, of all sizes that are quick, rule most suspects out at once.
    quick = [seen for seen in failed if seen.case.m <= _QUICK_UP_TO]
    samples = list(filter(None, (quick[:: 1 + len(quick) // 32], evidence)))
    for suspects in _suspects(wrong):
        named: dict[str, KnownBug] = {}
        for bug, computed in suspects:
            cause = _cause_of(bug)
            if cause not in named and all(_explains(bug, computed, some) for some in samples):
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


def shared_traits(observed: Sequence[Observation]) -> list[str]:
    """The traits of every failing input, if enough others of such sizes lack them and pass."""

    def traits(case: Case) -> list[str]:
        return [trait for field in case.input for trait in field.traits(case.input)]

    failed = [seen.case for seen in observed if seen.problem]
    fewest = min(case.m for case in failed)
    passed = [traits(seen.case) for seen in observed if not seen.problem and seen.case.m >= fewest]
    common = set.intersection(*(set(traits(case)) for case in failed))
    share = len(failed) / (len(failed) + len(passed))
    return [t for t in sorted(common) if share * sum(t not in others for others in passed) >= 4]


def _explains(bug: KnownBug, computed: Operation, evidence: Sequence[Observation]) -> bool:
    """Any reply agrees with it where its formula is undefined, or its input would not be asked."""
    explained = False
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
            return False
        if problem or (answer.numbers is None and not answer.orders):
            return False
        explained |= seen.problem is not None
    return explained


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
