"""`check`: its options, and what they make of a function."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Literal, TypeAlias, TypeVar

from exactrank import InvalidInputError, Ranking
from exactrank.ballots import Unranked
from exactrank.checks import Divisor, Gain, PositionTies, Ties
from exactrank.losses import LossName
from exactrank.oracle.adapters import large
from exactrank.oracle.adapters.definition import affordable, defined_by, parameters_for
from exactrank.oracle.adapters.edges import NanPolicy, policies_of, with_edges, with_nan
from exactrank.oracle.adapters.function import LARGE_BATCH, Function
from exactrank.oracle.adapters.means import with_means
from exactrank.oracle.adapters.signature import (
    Arrays,
    Call,
    forms,
    require_callable_with,
    signatures,
    worked_out,
)
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import CALL_SECONDS, run_check
from exactrank.oracle.kinds.answer import TOLERANCES, tolerance_for
from exactrank.oracle.kinds.ballots import BallotsField
from exactrank.oracle.kinds.calling import Arithmetic, CallingConvention, Parameter, Returns
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.kinds.rankings import RankingField
from exactrank.oracle.kinds.scores import ScoresField
from exactrank.oracle.operations import OperationName, operation_named
from exactrank.oracle.operations.operation import Operation
from exactrank.oracle.operations.risks import minimizers_of
from exactrank.oracle.report import Report, concluded
from exactrank.scalar import whole

Name = TypeVar("Name", bound=str)
OneOrMore: TypeAlias = Name | list[Name] | tuple[Name, ...] | None
TieRule: TypeAlias = Literal[Ties, PositionTies, "reverse_index", "any", "none"]

_LARGE_BATCH_AT = 3


def check(
    function: Callable[..., object],
    op: OperationName,
    *,
    arguments: str | None = None,
    rankings: Literal["order", "positions"] = "order",
    base: Literal[0, 1] | None = None,
    arrays: Arrays | None = None,
    batched: bool | Literal["row"] | None = None,
    arithmetic: Arithmetic = "float64",
    returns: Returns = "ranking",
    lower_is_better: bool = False,
    loss: OneOrMore[LossName] | Callable[[Ranking[int], Ranking[int]], Fraction | int] = None,
    ties: OneOrMore[TieRule] = None,
    gain: OneOrMore[Gain] = None,
    divisor: OneOrMore[Divisor] = None,
    unranked: OneOrMore[Unranked] = None,
    strength: OneOrMore[Literal["winning_votes", "margin"]] = None,
    nan: NanPolicy | None = None,
    definition: Callable[..., object] | None = None,
    tolerance: float | None = None,
    correctly_rounded: bool = False,
    heuristic: bool = False,
    min_labels: int | None = None,
    max_labels: int | None = None,
    require_labels: int | None = None,
    max_grade: int | None = None,
    max_voters: int | None = None,
    max_batch: int | None = None,
    seed: int = 0,
    thorough: bool = False,
) -> Report:
    """Check a function against an operation. Return the report if it passes, and otherwise raise
    `CheckFailedError` with the smallest failing input and the likely cause.

    The function gets the operation's inputs, a distribution as two (its rankings and their
    probabilities) and ballots as two (their tiers and their voters). For optima it returns one
    ranking, or a list of them all. Unless they are given, `arguments`, `arrays`, `batched`,
    `min_labels` and `max_grade` are worked out. A convention never is.

    - `arguments`: other arguments, or another order, such as "relevance, scores, top_k=k".
    - `rankings`: an "order" lists the labels best first; "positions" give each label's place.
    - `base`: the least number in a ranking; by default 0 in an order and 1 in positions.
    - `arrays`: pass numpy arrays, with int64 for whole numbers unless this is "int32"; or what a
      function such as `torch.tensor` makes of them.
    - `batched`: pass many inputs along a first axis, for an answer each; or "row" for their mean.
    - `arithmetic`: "exact" passes `Fraction`s and allows no error; floats get what they can hold.
    - `returns`: an "order", "positions", "tiers", the operation's own "scores", "any_scores" that
      sort the labels, or the "log" of a probability.
    - `lower_is_better`: the least score comes first, in the input and in "any_scores".
    - `loss`, `ties`, `gain`, `divisor`, `unranked`, `strength`: the function's convention, or a
      list of those that it takes as an argument. `ties="none"` asks no ties. For
      "risk_minimizers", `loss` may be a function of your own.
    - `definition`: your own plain, exact function, whose answers take the place of the operation's.
    - `nan`: also pass NaN as a score, which it should "propagate", "omit" or "raise" on.
    - `tolerance`: the error allowed to floats, as a share of the answer's largest possible value.
    - `correctly_rounded`: allow no error but that of the nearest float.
    - `heuristic`: pass any ranking, and report the worst regret.
    - `min_labels`, `max_labels`, `max_grade`, `max_voters`, `max_batch`: what it is meant for.
    - `require_labels`: fail unless a case of so many labels was judged, however long that takes.
    - `seed`, `thorough`: which cases are drawn, and whether to ask far more and larger ones.

    >>> check(lambda order, target: order.index(target) + 1, "position_error", max_labels=9).status
    'passed'
    """
    defaults = check.__kwdefaults__ or {}
    options = {k: v for k, v in locals().items() if k in defaults and v != defaults[k]}
    __tracebackhide__ = True
    operation = operation_named(op)
    if not callable(function):
        raise InvalidInputError(f"the first argument must be a function, not {function!r}")
    if definition is not None and (not callable(definition) or heuristic or nan):
        raise InvalidInputError("definition must be a function, and takes no heuristic or nan")
    if callable(loss):
        require_one_of(op, "with a loss of your own, op", "risk_minimizers")
        operation, loss = minimizers_of(loss), None
    require_one_of(rankings, "rankings", "order", "positions")
    require_one_of(base, "base", 0, 1, None)
    require_one_of(
        callable(arrays) or arrays, "arrays, if not a function,", False, True, "int32", None
    )
    require_one_of(batched if isinstance(batched, str) else True, "batched", False, True, "row")
    require_one_of(arithmetic, "arithmetic", *TOLERANCES)
    require_one_of(returns, f"for {op}, returns", *operation.result.returns)
    if heuristic and (returns == "scores" or not operation.result.has_optima):
        raise InvalidInputError("heuristic=True is for a function that returns a ranking")
    untied = ties == "none" and any(
        isinstance(f, ScoresField | BallotsField) for f in operation.fields
    )
    conventions: dict[str, object] = {"loss": loss, "ties": None if untied else ties, "gain": gain}
    conventions |= {"divisor": divisor, "unranked": unranked, "strength": strength}
    usual = _usual_arguments(operation, conventions)
    given = Call(
        tuple(map(Parameter, usual)) if arguments is None else _parameters(operation, arguments),
        arrays,
        batched if batched in (None, "row") else bool(batched),
        _positive(max_grade, "max_grade"),
        None if min_labels is None else whole(min_labels, "min_labels"),
    )
    calling = CallingConvention(
        rankings,
        base,
        arithmetic=arithmetic,
        returns=returns,
        lower_is_better=bool(lower_is_better),
        max_voters=_positive(max_voters, "max_voters"),
        untied=untied,
    )
    required = _positive(require_labels, "require_labels") or 0
    far = bool(operation.on_arrays and arithmetic != "exact" and not definition)
    plan = Plan(
        operation,
        seed=whole(seed, "seed"),
        thorough=bool(thorough),
        arithmetic=arithmetic,
        max_labels=None if max_labels is None else whole(max_labels, "max_labels"),
        required=required,
    )
    if far and thorough and required <= min(large.SIZES[-1], plan.max_labels or required):
        plan = replace(plan, required=min(required, operation.sizes.thorough))
    allowed = tolerance_for(arithmetic, tolerance, bool(correctly_rounded), bool(heuristic))
    most = _positive(max_batch, "max_batch") or LARGE_BATCH
    candidate = Function(function, operation, calling, allowed, max_batch=most)
    prepare = partial(_prepared, candidate, plan, conventions, definition)
    calls = list(signatures(function, operation, usual)) if arguments is None else []
    if arguments is None and not calls:
        require_callable_with(function, usual)
    call = worked_out(calls or [given], given, prepare, fixed_answers=not definition)
    candidate, plan = prepare(call)
    require_one_of(
        nan,
        f"for {op} in {arithmetic} arithmetic, nan",
        None,
        *policies_of(plan.operation, arithmetic),
    )
    candidate = replace(candidate, options=_with_call(options, call))
    if definition and (reach := affordable(plan)) < plan.sizes()[-1]:
        plan = replace(plan, max_labels=reach)
    report = replace(
        run_check(candidate, plan, CALL_SECONDS[plan.thorough]), call=candidate.call({})
    )
    if definition and not report.cases:
        note = "nothing is asked where the definition raises ValueError or ZeroDivisionError"
        report = replace(report, notes=(*report.notes, note))
    stages: list[tuple[object, Callable[[Report, Function, Plan], Report]]] = [
        (call.batched == "row", with_means),
        (True, with_edges),
        (nan, partial(with_nan, policy=nan or "raise")),
        (far and thorough, partial(large.with_large_sizes, required=required)),
    ]
    for wanted, stage in stages:
        report = stage(report, candidate, plan) if wanted and report.status == "passed" else report
    if report.status == "passed" and report.largest < required:
        note = f"m = {required:,} is required, and was not reached"
        report = replace(report, status="failed", notes=(note, *report.notes))
    if concluded(report).declined:
        reached = f"passed up to m = {report.largest:,}, but declined {report.declined:,} cases"
        warnings.warn(f"{op}: {reached}; see the report's notes", stacklevel=2)
    return report


def _prepared(
    function: Function,
    plan: Plan,
    conventions: Mapping[str, object],
    definition: Callable[..., object] | None,
    call: Call,
) -> tuple[Function, Plan]:
    """The function and the plan, for one way to call it."""
    names = {parameter.name for parameter in call.parameters}
    operation = plan.operation.taking(names)
    calling = replace(
        function.calling,
        arrays=call.arrays or False,
        batched=call.batched or False,
        parameters=call.parameters,
        max_grade=call.max_grade,
    )
    declared = _declared(operation, names, conventions)
    for field in operation.fields:
        ways = (field.names[0], *field.other_names)
        fixed = len(declared.get(field.name, ())) == 1
        if names.isdisjoint(ways) and not field.optional and not fixed:
            raise InvalidInputError(
                f"for {operation.name}, arguments must name {' or '.join(ways)}"
            )
    if unknown := names - forms(operation).keys():
        raise InvalidInputError(f"these arguments take no {', '.join(sorted(unknown))} beside them")
    scored = calling.returns == "any_scores" or any(
        isinstance(f, ScoresField) for f in operation.fields
    )
    if calling.lower_is_better and not scored:
        raise InvalidInputError('lower_is_better is for scores as input, or returns="any_scores"')
    rounding = calling.arithmetic == "exact" or function.tolerance.rounded_to
    if rounding and (calling.returns == "log" or "log_weights" in names):
        raise InvalidInputError(
            'logarithms are rounded already, so they take no arithmetic="exact" or correct rounding'
        )
    function = replace(function, operation=operation, calling=calling)
    if definition:
        usual = _usual_arguments(plan.operation, conventions)
        own = parameters_for(definition, function, plan.operation, usual)
        operation = defined_by(definition, operation, replace(calling, parameters=own))
    plan = replace(
        plan,
        operation=operation,
        min_labels=call.min_labels or 1,
        declared=declared,
        fit=partial(Input.fitted, calling=calling),
    )
    large_at = min(plan.sizes(), key=lambda m: abs(m - _LARGE_BATCH_AT))
    return replace(function, operation=operation, large_at=large_at), plan


def _with_call(options: Mapping[str, object], call: Call) -> dict[str, object]:
    """The options that were given, and those that were worked out."""
    found = {
        name: value for name, value in call._asdict().items() if value and name != "parameters"
    }
    return {"arguments": ", ".join(map(str, call.parameters))} | found | dict(options)


def require_one_of(value: object, option: str, *allowed: object) -> None:
    """Refuse a value that an option does not have."""
    if value not in allowed:
        listed = " or ".join(map(repr, allowed))
        raise InvalidInputError(f"{option} must be {listed}, not {value!r}")


def _positive(value: int | None, option: str) -> int | None:
    if value is not None and whole(value, option) < 1:
        raise InvalidInputError(f"{option} must be 1 or more, not {value}")
    return value and int(value)


def _usual_arguments(operation: Operation, conventions: Mapping[str, object]) -> list[str]:
    """The operation's inputs, but for each convention of which only one value is asked."""

    def is_fixed(choice: Choice) -> bool:
        given = conventions.get(choice.name)
        return isinstance(given, str) or (given is None and bool(choice.usual))

    passed = (f for f in operation.fields if not (isinstance(f, Choice) and is_fixed(f)))
    return [name for field in passed for name in field.names]


def _declared(
    operation: Operation, passed: set[str], conventions: Mapping[str, object]
) -> dict[str, Sequence[str]]:
    """The values to ask of each convention: those given, the usual one, or all if it is passed."""
    choices = {field.name: field for field in operation.fields if isinstance(field, Choice)}
    for name in conventions.keys() - choices.keys():
        if conventions[name] is not None:
            strict = name == "ties" and any(isinstance(f, RankingField) for f in operation.fields)
            advice = "; for tied scores check `tau_b` or `midrank_rho`" if strict else ""
            raise InvalidInputError(
                f"{operation.name} has no `{name}` option for these arguments{advice}"
            )
    declared: dict[str, Sequence[str]] = {}
    for name, choice in choices.items():
        given = conventions.get(name)
        if given is None:
            given = choice.usual if choice.usual and name not in passed else choice.values
        declared[name] = given if isinstance(given, list | tuple) and given else [str(given)]
        for value in declared[name]:
            require_one_of(value, f"for {operation.name}, {name}", *choice.values, *choice.extra)
    return declared


def _parameters(operation: Operation, arguments: str) -> tuple[Parameter, ...]:
    if not isinstance(arguments, str):
        raise InvalidInputError(f'arguments must be a text such as "y, x", not {arguments!r}')
    parameters = []
    for word in arguments.split(","):
        keyword, _, name = map(str.strip, word.rpartition("="))
        require_one_of(name, f"for {operation.name}, an argument", *forms(operation))
        parameters.append(Parameter(name, keyword))
    return tuple(parameters)
