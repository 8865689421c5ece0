"""Naming the likely cause of a failure: a bug under which every answer would be right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import TypeAlias

from exactrank import ExactrankError, InvalidInputError
from exactrank.oracle.engine.candidate import Observation
from exactrank.oracle.engine.plan import SMALL
from exactrank.oracle.kinds.answer import (
    ANOTHER,
    CONVENTION,
    NORMALISED,
    ROUNDING,
    TOLERANCES,
    USUAL,
    Answer,
    KnownBug,
    Tolerance,
)
from exactrank.oracle.kinds.calling import nearest_float
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Case, Operation

Suspect: TypeAlias = tuple[KnownBug, Operation]
"""A bug, and the operation whose answers it gives."""

_NO_BUG = KnownBug("", "")


def diagnose(observed: Sequence[Observation], tolerance: Tolerance) -> str | None:
    """Each bug that explains all the observations, or None if none does."""
    evidence = [seen for seen in observed if not seen.declined]
    evidence.sort(key=lambda seen: (seen.case.m, seen.problem is None))
    # Large cases that passed come last: they take long, and seldom rule a suspect out.
    evidence.sort(key=lambda seen: seen.case.m > SMALL and seen.problem is None)
    wrong = [
        (seen.case, seen.reply.answer) for seen in evidence if seen.problem and seen.reply.answer
    ]
    if not wrong:
        return None
    operation = wrong[0][0].operation
    if _explains(_NO_BUG, operation, evidence):
        if tolerance.rounded_to:
            return f"{ROUNDING}: every answer is close, but not always the nearest float"
        return _rounding(wrong)
    usual = sorted(_usual([case for case, _ in wrong]), key=lambda s: USUAL.index(s[0].name))
    # Some factor fits any one wrong answer.
    fitted = operation.result.fallback_diagnoses(*wrong[-1]) if len(wrong) > 1 else ()
    fallback_diagnoses = [(one, operation) for one in fitted]
    conventions = _conventions(wrong[0][0].input)
    usual += [(convention, operation) for convention in conventions]
    both = [
        (_both(one, convention), operation)
        for one, _ in usual
        if one.place
        for convention in conventions
    ]
    for suspects in (usual, both, fallback_diagnoses):
        named: dict[str, str] = {}
        for bug, computed in suspects:
            # Two losses that both fit are two causes. Otherwise the first wording is enough.
            cause = bug.meaning if bug.name == ANOTHER else bug.name
            if cause not in named and _explains(bug, computed, evidence):
                named[cause] = f"{bug.name}: {bug.meaning}"
        if named:
            return "; or ".join(named.values())
    return None


def _explains(bug: KnownBug, computed: Operation, evidence: Sequence[Observation]) -> bool:
    """Any reply agrees with it where its formula is undefined, or its input would not be asked."""
    explained = False
    for seen in evidence:
        try:
            case = seen.case.with_input(bug.misread(seen.case.input))
            if not computed.cases.wanted(case.input):
                continue
            answer = bug.corrected(case, seen.reply.answer or Answer())
            if computed is not case.operation:
                answer = computed.result.borrowed(answer, case.operation.result)
                case = Case(computed, case.input.only(computed.fields))
            problem = case.judge(answer, bug.tolerance)
        except (ZeroDivisionError, IndexError, InvalidInputError):
            continue
        except ExactrankError:
            return False
        if problem or (answer.numbers is None and not answer.orders):
            return False
        explained |= seen.problem is not None
    return explained


def _rounding(wrong: Sequence[tuple[Case, Answer]]) -> str | None:
    """Rounding, unless a tie set is wrong though each order is right, or float32 is ruled out.

    Float32's allowance grows with m until it hides real mistakes, so a failure that starts late
    is put down to it only if the numbers are float32's.
    """
    late = wrong[0][0].m > SMALL
    for case, answer in wrong:
        if case.judge(replace(answer, count=None, limit=None), TOLERANCES["exact"]) is None:
            return None
        numbers, counted = answer.numbers or (), case.operation.result.counted
        telling = [x for x in numbers if late or (counted and x.denominator == 1)]
        if (late and not any(numbers)) or any(x != nearest_float(x, "float32") for x in telling):
            return None
    return (
        f"{ROUNDING}: every answer is right to float32's precision, so look for an added epsilon, "
        "or declare the arithmetic in use"
    )


def _conventions(given: Input) -> list[KnownBug]:
    """Each other combination of the conventions, those with the fewest changes first."""
    choices = [choice for choice in given.choices if choice.usual]
    options = [[None, *choice.values, *choice.extra] for choice in choices]
    ranked = []
    for values in product(*options):
        changes = {choice: value for choice, value in zip(choices, values, strict=True) if value}
        words = [
            f'{c.name}="{v}"' + (f" ({c.extra[v]})" if v in c.extra else "")
            for c, v in changes.items()
        ]
        misread = partial(_overridden, Input(dict(changes.items())))
        bug = KnownBug(CONVENTION, f"it is right with {', '.join(words)}", misread)
        ranked.append((any(v in c.extra for c, v in changes.items()), len(changes), bug))
    return [bug for _, changes, bug in sorted(ranked, key=lambda r: r[:2]) if changes]


def _usual(failed: Sequence[Case]) -> Iterator[Suspect]:
    """The known bugs of the operation's kinds, its own, and other operations in its place."""
    operation = failed[0].operation
    own: list[KnownBug] = []
    for field in operation.fields:
        own += field.known_bugs([case.input[field] for case in failed])
    own += [*operation.result.known_bugs(), *operation.known_bugs]
    yield from ((bug, operation) for bug in _placed(own))
    for other in OPERATIONS.values():
        kinds = type(other.result), type(operation.result)
        alike = issubclass(kinds[0], kinds[1]) or issubclass(kinds[1], kinds[0])
        if alike and other.name != operation.name and set(other.fields) <= set(operation.fields):
            raw = operation.normalises == other.name or other.normalises == operation.name
            meaning = f"the answers are those of {other.name}"
            yield KnownBug(NORMALISED if raw else ANOTHER, meaning), other
    yield from ((KnownBug(ANOTHER, meaning), rival) for meaning, rival in operation.rivals)


def _placed(known_bugs: Sequence[KnownBug]) -> Iterator[KnownBug]:
    """A bug that has places is tried in all of them at once, and then in each."""
    placed: dict[str, list[KnownBug]] = {}
    for bug in known_bugs:
        if bug.place:
            placed.setdefault(bug.meaning, []).append(bug)
        else:
            yield bug
    for alike in placed.values():
        together = replace(reduce(_both, alike), place=" and ".join(one.place for one in alike))
        for one in [together, *alike] if len(alike) > 1 else alike:
            yield replace(one, meaning=f"{alike[0].meaning} {one.place}")


def _overridden(changes: Input, given: Input) -> Input:
    return given | changes


def _both(first: KnownBug, second: KnownBug) -> KnownBug:
    return replace(
        first,
        misread=lambda given: second.misread(first.misread(given)),
        corrected=lambda q, answer: second.corrected(q, first.corrected(q, answer)),
        meaning=f"{first.meaning}, and then {second.meaning}",
    )
