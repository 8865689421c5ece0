"""Naming the likely cause of a failure: a bug under which every answer would be right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import NamedTuple, TypeAlias

from exactrank import ExactrankError, InvalidInputError
from exactrank.oracle.engine.candidate import Observation
from exactrank.oracle.engine.plan import SMALL
from exactrank.oracle.kinds.answer import (
    ANOTHER,
    CONVENTION,
    NORMALISED,
    OPTIMISTIC,
    OVERFLOW,
    ROUNDING,
    TOLERANCES,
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
_QUICK_UP_TO = 33
_THEN = ", and then "


class Diagnosis(NamedTuple):
    """The likely cause, if any, and the options under which the implementation is right, if any."""

    cause: str | None = None
    options: tuple[tuple[str, object], ...] = ()


def diagnose(observed: Sequence[Observation], tolerance: Tolerance) -> Diagnosis:
    """Each bug that explains all the observations."""
    evidence = [seen for seen in observed if not seen.declined]
    evidence.sort(key=lambda seen: (seen.case.m, seen.problem is None))
    # Large cases that passed come last: they take long, and seldom rule a suspect out.
    evidence.sort(key=lambda seen: seen.case.m > SMALL and seen.problem is None)
    wrong = [
        (seen.case, seen.reply.answer) for seen in evidence if seen.problem and seen.reply.answer
    ]
    if not wrong:
        return Diagnosis()
    # A few failures, of all sizes that are quick, rule most suspects out at once.
    failed = [seen for seen in evidence if seen.problem and seen.case.m <= _QUICK_UP_TO]
    few = failed[:: 1 + len(failed) // 32]

    def fits(bug: KnownBug, computed: Operation) -> bool:
        return all(_explains(bug, computed, some) for some in (few, evidence) if some)

    operation = wrong[0][0].operation
    if fits(_NO_BUG, operation):
        if tolerance.rounded_to:
            return Diagnosis(f"{ROUNDING}: every answer is close, but not always the nearest float")
        return Diagnosis(_rounding(wrong))
    usual = list(_usual([case for case, _ in wrong]))
    # Some factor fits any one wrong answer.
    fitted = operation.result.fallback_diagnoses(*wrong[-1]) if len(wrong) > 1 else ()
    fallback_diagnoses = [(one, operation) for one in fitted]
    conventions = _conventions(wrong[0][0].input)
    # Pairs of a bug in an answer's scale and a convention are too many, and seldom the cause.
    paired = [s for s in usual if s[0].name not in (NORMALISED, OVERFLOW)]
    both = [(_both(one, other), computed) for one, computed in paired for other in conventions]
    usual += [(convention, operation) for convention in conventions]
    for suspects in (usual, both, fallback_diagnoses):
        named: dict[str, KnownBug] = {}
        for bug, computed in suspects:
            # Two losses that both fit are two causes. Otherwise the first wording is enough.
            cause = {ANOTHER: bug.meaning.partition(_THEN)[0], OPTIMISTIC: CONVENTION}.get(
                bug.name, bug.name
            )
            if cause not in named and fits(bug, computed):
                named[cause] = bug
        if named:
            words = "; or ".join(f"{bug.name}: {bug.meaning}" for bug in named.values())
            return Diagnosis(
                words, next((bug.options for bug in named.values() if bug.options), ())
            )
    return Diagnosis()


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
        try:
            case = seen.case.with_input(bug.misread(seen.case.input))
            if not computed.cases.wanted(case.input):
                continue
            answer = bug.corrected(case, seen.reply.answer or Answer())
            if computed is not case.operation:
                answer = computed.result.borrowed(answer, case.operation.result)
                case = Case(computed, case.input.only(computed.fields))
            problem = case.judge(answer, bug.tolerance)
        except (ZeroDivisionError, IndexError, OverflowError, InvalidInputError):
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
        words = ", ".join(
            f'{c.name}="{v}"' + (f" ({c.effects[v]})" if v in c.effects else "")
            for c, v in changes.items()
        )
        misread = partial(_overridden, Input(dict(changes.items())))
        bug = KnownBug(CONVENTION, f"it is right with {words}", misread)
        bug = replace(bug, options=tuple((c.name, v) for c, v in changes.items()))
        if unsound := [c.effects[v] for c, v in changes.items() if v in c.unsound]:
            bug = KnownBug(OPTIMISTIC, unsound[0], misread)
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
        meaning=f"{first.meaning}{_THEN}{second.meaning}",
        options=first.options + second.options if first.options and second.options else (),
    )
