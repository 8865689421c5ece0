"""An operation whose answers come from the user's own plain function."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

from exactrank import ExactrankError, InvalidInputError, Optima, Ranking
from exactrank.oracle.adapters.function import OF_THE_SIZE, Function
from exactrank.oracle.adapters.signature import forms_by_name, parameters_of, signatures
from exactrank.oracle.engine.candidate import Stopwatch
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.json_values import abridged, to_json
from exactrank.oracle.kinds.answer import TOLERANCES, Question, Solution, Tolerance
from exactrank.oracle.kinds.calling import CallingConvention, Parameter, to_builtins
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Matrix, Number, Real, Result, Vector
from exactrank.oracle.kinds.orders import Orders, Regrets
from exactrank.oracle.operations.models import FittedWeights
from exactrank.oracle.operations.operation import Case, Operation
from exactrank.scalar import Exact

_VALIDATED_UP_TO = 12
_SECONDS_OF_A_CASE = {False: 0.2, True: 2.0}


def parameters_for(
    definition: Callable[..., object],
    function: Function,
    operation: Operation,
    usual: Sequence[str],
) -> tuple[Parameter, ...]:
    """It is called as the function is, unless its own names say otherwise."""
    theirs = function.calling.parameters
    own, other = ([p.name for p in parameters_of(f)] for f in (definition, function.function))
    if own == other or not own:
        return theirs
    if len(own) == len(theirs) and not forms_by_name(definition, operation, usual):
        return tuple(Parameter(p.name) for p in theirs)
    offered = {
        x for field in function.operation.fields for x in field.arguments + field.other_forms
    }
    each = (parameters for parameters, _ in signatures(definition, operation, usual))
    fitting = [some for some in each if {p.name for p in some} <= {*offered, *OF_THE_SIZE}]
    if not fitting:
        passed = ", ".join(p.name for p in theirs)
        raise InvalidInputError(f"the definition takes {', '.join(own)}, but the function {passed}")
    return max(fitting, key=lambda some: sum(function.calling.takes(p.name) for p in some))


def defined_by(
    definition: Callable[..., object], operation: Operation, calling: CallingConvention
) -> Operation:
    """The operation's inputs with the definition's answers. It gets lists, and exact numbers."""
    exact = replace(calling, arrays=False, batched=False, arithmetic="exact")
    caller = Function(definition, operation, exact, TOLERANCES["exact"])
    result = _generic(operation.result, calling)

    @cache
    def solved(x: Input) -> Solution | None:
        passed = caller.arguments([Case(operation, x)])
        try:
            if x.m <= _VALIDATED_UP_TO:
                operation.solve(x)  # which refuses a shrunk input that is not one of its own
            value = to_builtins(caller.applied(passed))
        except (ZeroDivisionError, ValueError, ExactrankError):
            return None  # it is undefined here
        except Exception as error:
            raise InvalidInputError(f"the definition raised {error!r} on {_text(x)}") from error
        if calling.arithmetic == "exact" and _has_float(value):
            raise InvalidInputError(f"the definition is not exact: it gave {value} on {_text(x)}")
        try:
            answer = result.from_python(value, x.m, exact)
            rankings = list(map(Ranking.from_order, answer.orders))
            optima = Optima.from_rankings(rankings) if rankings else None
        except InvalidInputError as error:
            raise InvalidInputError(f"the definition's answer on {_text(x)}: {error}") from None
        return Solution(answer.numbers or (), optima)

    def solve(x: Input) -> Solution:
        if (solution := solved(x)) is None:
            raise InvalidInputError("the definition is undefined on this input")
        return solution

    def scale(x: Input) -> Exact:
        if result.has_optima:
            return 0
        return max([min(1, operation.scale(x)), *map(abs, solve(x).numbers)]) or 1

    cases = replace(
        operation.cases,
        drawn=lambda s: (flagged[:2] for flagged in operation.cases.drawn(s)),
        precondition=lambda x: operation.cases.precondition(x) and solved(x) is not None,
        edges=(),
    )
    name, fields, sizes = operation.name, operation.fields, operation.sizes
    return Operation(name, fields, result, solve, sizes, cases, scale=scale)


def affordable(plan: Plan) -> int:
    """The greatest size of the plan at which the definition, which may be slow, is still quick."""
    sizes, needed = plan.sizes(), max(plan.least_to_pass, plan.required)
    for m, larger in pairwise(sizes):
        watch = Stopwatch()
        cases = plan.cases(m, exhaustive=False)
        forecast = watch.seconds() / max(1, len(cases)) * max(5, (larger / m) ** 3)
        if m >= needed and forecast > _SECONDS_OF_A_CASE[plan.thorough]:
            return m
    return sizes[-1]


def _generic(result: Result, calling: CallingConvention) -> Result:
    """The kind of answer, less what only the operation's own definition knows."""

    def regrets(q: Question, y: Ranking[int], t: Tolerance) -> Regrets:
        yield Fraction(1), "the definition does not give it"

    if isinstance(result, FittedWeights):
        return Vector(result.called)
    if calling.returns == "scores":
        return Vector("score")
    if isinstance(result, Orders):
        return Orders(regrets, returns=result.returns)
    if isinstance(result, Matrix):
        return Matrix(result.called)
    return Real() if type(result) is Number else result


def _has_float(value: object) -> bool:
    return any(map(_has_float, value)) if isinstance(value, list) else isinstance(value, float)


def _text(x: Input) -> str:
    return abridged(to_json(x.to_json()), 200)
