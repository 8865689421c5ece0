"""Naming the likely cause of a failure: a confusion under which every answer would be right."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from exactrank import ExactrankError, InvalidInputError
from exactrank.oracle.engine.candidate import Observation
from exactrank.oracle.kinds.answer import ANOTHER, NORMALISED, TOLERANCES, USUAL, Answer, Confusion
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.operation import Case, Operation

Suspect: TypeAlias = tuple[Confusion, Operation]
"""A confusion, and the operation whose answers it gives."""

_NO_CONFUSION = Confusion("", "")


def diagnose(observed: Sequence[Observation]) -> str | None:
    """Each confusion that explains all the observations, or None if none does."""
    evidence = [seen for seen in observed if not seen.declined]
    evidence.sort(key=lambda seen: (seen.case.m, seen.problem is None))
    wrong = [
        (seen.case, seen.reply.answer) for seen in evidence if seen.problem and seen.reply.answer
    ]
    if not wrong:
        return None
    operation = wrong[0][0].operation
    if _explains(_NO_CONFUSION, operation, evidence):
        return _rounding(wrong)
    usual = sorted(_usual([case for case, _ in wrong]), key=lambda s: USUAL.index(s[0].name))
    last_resorts = [(one, operation) for one in operation.result.last_resorts(*wrong[-1])]
    for suspects in (usual, last_resorts):
        named: dict[str, str] = {}
        for confusion, computed in suspects:
            # Two losses that both fit are two causes. Otherwise the first wording is enough.
            cause = confusion.meaning if confusion.name == ANOTHER else confusion.name
            if cause not in named and _explains(confusion, computed, evidence):
                named[cause] = f"{confusion.name}: {confusion.meaning}"
        if named:
            return "; or ".join(named.values())
    return None


def _explains(confusion: Confusion, computed: Operation, evidence: Sequence[Observation]) -> bool:
    """Where the confused formula is undefined, as on dividing by 0, any reply agrees with it."""
    explained = False
    for seen in evidence:
        try:
            case = seen.case.with_input(confusion.misread(seen.case.input))
            answer = confusion.corrected(case, seen.reply.answer or Answer())
            if computed is not case.operation:
                answer = computed.result.borrowed(answer, case.operation.result)
                case = Case(computed, case.input.only(computed.fields))
            problem = case.judge(answer, TOLERANCES["float32"])
        except (ZeroDivisionError, IndexError, InvalidInputError):
            continue
        except ExactrankError:
            return False
        if problem or (answer.numbers is None and not answer.orders):
            return False
        explained |= seen.problem is not None
    return explained


def _rounding(wrong: Iterable[tuple[Case, Answer]]) -> str | None:
    """Rounding, unless a tie set is wrong though each order is right, or float32 is ruled out."""
    for case, answer in wrong:
        if case.judge(replace(answer, count=None, limit=None), TOLERANCES["exact"]) is None:
            return None
        counts = answer.numbers or () if case.operation.result.counted else ()
        if any(x.denominator == 1 and x != _float32(x) for x in counts):
            return None
    return "rounding: every answer is right to float32's precision; declare the arithmetic in use"


def _float32(number: Fraction) -> Fraction:
    return Fraction(struct.unpack("f", struct.pack("f", number))[0])


def _usual(failed: Sequence[Case]) -> Iterator[Suspect]:
    """The confusions of the operation's kinds, its own, and other operations in its place."""
    operation = failed[0].operation
    own: list[Confusion] = []
    for field in operation.fields:
        own += field.confusions([case.input[field] for case in failed])
    own += [*operation.result.confusions(), *operation.confusions]
    yield from ((confusion, operation) for confusion in _placed(own))
    for other in OPERATIONS.values():
        alike = type(other.result) is type(operation.result) and other.name != operation.name
        if alike and set(other.fields) <= set(operation.fields):
            raw = operation.normalises == other.name or other.normalises == operation.name
            meaning = f"the answers are those of {other.name}"
            yield Confusion(NORMALISED if raw else ANOTHER, meaning), other
    yield from ((Confusion(ANOTHER, meaning), rival) for meaning, rival in operation.rivals)


def _placed(confusions: Sequence[Confusion]) -> Iterator[Confusion]:
    """A confusion that has places is tried in all of them at once, and then in each."""
    placed: dict[str, list[Confusion]] = {}
    for confusion in confusions:
        if confusion.place:
            placed.setdefault(confusion.meaning, []).append(confusion)
        else:
            yield confusion
    for alike in placed.values():
        for one in [reduce(_both, alike), *alike] if len(alike) > 1 else alike:
            yield replace(one, meaning=f"{one.meaning} {one.place}")


def _both(first: Confusion, second: Confusion) -> Confusion:
    return replace(
        first,
        misread=lambda given: second.misread(first.misread(given)),
        corrected=lambda q, answer: second.corrected(q, first.corrected(q, answer)),
        place=f"{first.place} and {second.place}",
    )
