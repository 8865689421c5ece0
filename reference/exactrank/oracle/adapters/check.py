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
from exactrank.oracle.adapters.definition import affordable, defined_by, parameters_for
from exactrank.oracle.adapters.extra_cases import (
    HUGE_SIZES,
    NanPolicy,
    nan_policies,
    with_extra_cases,
    with_huge_sizes,
)
from exactrank.oracle.adapters.function import LARGE_BATCH, Function
from exactrank.oracle.adapters.signature import calls_by_name, forms, infer_call
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import CALL_SECONDS, run_check, unreached
from exactrank.oracle.kinds.answer import TOLERANCES, tolerance_for
from exactrank.oracle.kinds.ballots import BALLOTS
from exactrank.oracle.kinds.calling import (
    Arithmetic,
    Arrays,
    CallingConvention,
    Parameter,
    Returns,
    require_one_of,
)
from exactrank.oracle.kinds.rankings import RankingField
from exactrank.oracle.kinds.scores import score_fields
from exactrank.oracle.operations import OperationName, operation_named
from exactrank.oracle.operations.losses import risk_minimizers_of
from exactrank.oracle.operations.operation import Operation
from exactrank.oracle.report import Report, noted, require_pass
from exactrank.scalar import whole

Name = TypeVar("Name", bound=str)
OneOrMore: TypeAlias = Name | list[Name] | tuple[Name, ...] | None
TieRule: TypeAlias = Literal[Ties, PositionTies, "reverse_index", "any", "none"]

_INFERRED = ("arguments", "arrays", "batched", "max_grade", "min_labels")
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
        operation, loss = risk_minimizers_of(loss), None
    require_one_of(rankings, "rankings", "order", "positions")
    require_one_of(base, "base", 0, 1, None)
    if not callable(arrays):
        require_one_of(arrays, "arrays, if not a function,", False, True, "int32", None)
    require_one_of(batched if isinstance(batched, str) else True, "batched", False, True, "row")
    require_one_of(arithmetic, "arithmetic", *TOLERANCES)
    require_one_of(returns, f"for {op}, returns", *operation.result.returns)
    if heuristic and (returns == "scores" or not operation.result.has_optima):
        raise InvalidInputError("heuristic=True is for a function that returns a ranking")
    untied = ties == "none" and bool(score_fields(operation.fields) or BALLOTS in operation.fields)
    conventions: dict[str, object] = {"loss": loss, "ties": None if untied else ties, "gain": gain}
    conventions |= {"divisor": divisor, "unranked": unranked, "strength": strength}
    usual = _usual_arguments(operation, conventions)
    given = CallingConvention(
        rankings=rankings,
        declared_base=base,
        arrays=arrays,
        batched=batched if batched in (None, "row") else bool(batched),
        arithmetic=arithmetic,
        returns=returns,
        parameters=_parameters(operation, ", ".join(usual) if arguments is None else arguments),
        lower_is_better=bool(lower_is_better),
        min_labels=None if min_labels is None else whole(min_labels, "min_labels"),
        max_grade=_positive(max_grade, "max_grade"),
        max_voters=_positive(max_voters, "max_voters"),
        untied=untied,
    )
    most = None if max_labels is None else whole(max_labels, "max_labels")
    required = _positive(require_labels, "require_labels") or 0
    plan = Plan(operation, whole(seed, "seed"), bool(thorough), arithmetic, max_labels=most)
    asks_huge = thorough and operation.on_arrays and arithmetic != "exact" and not definition
    left_to_huge = asks_huge and required <= min(HUGE_SIZES[-1], most or required)
    on_the_ladder = min(required, operation.sizes.thorough) if left_to_huge else required
    plan = replace(plan, required=on_the_ladder)
    allowed = tolerance_for(arithmetic, tolerance, bool(correctly_rounded), bool(heuristic))
    longest_batch = _positive(max_batch, "max_batch") or LARGE_BATCH
    candidate = Function(function, operation, given, allowed, longest_batch)
    prepare = partial(_prepared, candidate, plan, conventions, definition)
    calls = calls_by_name(function, operation, usual, given) if arguments is None else [given]
    calling = infer_call(calls, given, prepare, fixed_answers=not definition)
    candidate, plan = prepare(calling)
    require_one_of(nan, f"for {op} in {arithmetic} arithmetic, nan", None, *nan_policies(plan))
    inferred = {name: value for name in _INFERRED if (value := getattr(calling, name))}
    candidate = replace(candidate, options=inferred | options)
    if definition and (reach := affordable(plan)) < plan.sizes()[-1]:
        plan = replace(plan, max_labels=reach)

    report = run_check(candidate, plan, CALL_SECONDS[plan.thorough])
    report = replace(report, call=candidate.call({}))
    if definition and not report.cases:
        note = "nothing is asked where the definition raises ValueError or ZeroDivisionError"
        report = noted(report, note)
    report = with_extra_cases(report, candidate, plan, nan)
    if asks_huge and report.status == "passed":
        report = with_huge_sizes(report, candidate, plan, required)
    if report.status == "passed" and report.largest < required:
        report = unreached(report, required)
    if require_pass(report).declined:
        reached = f"passed up to m = {report.largest:,}, but declined {report.declined:,} cases"
        warnings.warn(f"{op}: {reached}; see the report's notes", stacklevel=2)
    return report


def _prepared(
    function: Function,
    plan: Plan,
    conventions: Mapping[str, object],
    definition: Callable[..., object] | None,
    calling: CallingConvention,
) -> tuple[Function, Plan]:
    """The function and the plan, for one way to call it."""
    names = {parameter.name for parameter in calling.parameters}
    operation = plan.operation.taking(names)
    declared = _declared(operation, names, conventions)
    for field in operation.fields:
        ways = (field.arguments[0], *field.other_forms)
        if names.isdisjoint(ways) and not field.optional and len(declared.get(field.name, ())) != 1:
            needed = " or ".join(ways)
            raise InvalidInputError(f"for {operation.name}, arguments must name {needed}")
    if unknown := names - forms(operation).keys():
        raise InvalidInputError(f"these arguments take no {', '.join(sorted(unknown))} beside them")
    scored = calling.returns == "any_scores" or score_fields(operation.fields)
    if calling.lower_is_better and not scored:
        raise InvalidInputError('lower_is_better is for scores as input, or returns="any_scores"')
    exact = calling.arithmetic == "exact" or function.tolerance.rounded_to
    if exact and (calling.returns == "log" or "log_weights" in names):
        options = 'arithmetic="exact" or correct rounding'
        raise InvalidInputError(f"logarithms are rounded already, so they take no {options}")
    function = replace(function, operation=operation, calling=calling)
    if definition:
        usual = _usual_arguments(plan.operation, conventions)
        own = parameters_for(definition, function, plan.operation, usual)
        operation = defined_by(definition, operation, replace(calling, parameters=own))
    least = calling.min_labels or 1
    plan = replace(plan, operation=operation, min_labels=least, declared=declared, calling=calling)
    large_at = min(plan.sizes(), key=lambda m: abs(m - _LARGE_BATCH_AT))
    return replace(function, operation=operation, large_at=large_at), plan


def _positive(value: int | None, option: str) -> int | None:
    if value is not None and whole(value, option) < 1:
        raise InvalidInputError(f"{option} must be 1 or more, not {value}")
    return value and int(value)


def _usual_arguments(operation: Operation, conventions: Mapping[str, object]) -> list[str]:
    """The operation's inputs, but for each convention of which only one value is asked."""
    asked = {choice: conventions[choice.name] or choice.usual for choice in operation.choices}
    fixed = [choice for choice, value in asked.items() if value and isinstance(value, str)]
    return [name for field in operation.fields if field not in fixed for name in field.arguments]


def _declared(
    operation: Operation, passed: set[str], conventions: Mapping[str, object]
) -> dict[str, Sequence[str]]:
    """The values to ask of each convention: those given, the usual one, or all if it is passed."""
    declared: dict[str, Sequence[str]] = {}
    for choice in operation.choices:
        name, given = choice.name, conventions[choice.name]
        if given is None:
            given = choice.usual if choice.usual and name not in passed else choice.values
        declared[name] = given if isinstance(given, list | tuple) and given else [str(given)]
        for value in declared[name]:
            require_one_of(value, f"for {operation.name}, {name}", *choice.effects)
    for name, given in conventions.items():
        if given is not None and name not in declared:
            problem = f"{operation.name} has no `{name}` option for these arguments"
            if name == "ties" and any(isinstance(f, RankingField) for f in operation.fields):
                problem += "; for tied scores check `tau_b` or `midrank_rho`"
            raise InvalidInputError(problem)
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
