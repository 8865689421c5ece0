"""`check`: its options, and what they make of a function."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Literal, TypeAlias, TypeVar

from exactrank import InvalidInputError, Ranking
from exactrank.ballots import Unranked
from exactrank.checks import Divisor, Gain, PositionTies, Ties
from exactrank.losses import LossName
from exactrank.oracle.adapters.function import LARGE_BATCH, OF_THE_SIZE, Function
from exactrank.oracle.adapters.missing import NanPolicy, policies_of, with_nan
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import CALL_SECONDS, run_check
from exactrank.oracle.kinds.answer import TOLERANCES, tolerance_for
from exactrank.oracle.kinds.calling import Arithmetic, CallingConvention, Parameter, Returns
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.kinds.scores import ScoresField
from exactrank.oracle.operations import OperationName, operation_named
from exactrank.oracle.operations.operation import Operation
from exactrank.oracle.operations.risks import minimizers_of
from exactrank.oracle.report import CheckFailedError, Report
from exactrank.scalar import whole

Name = TypeVar("Name", bound=str)
OneOrMore: TypeAlias = Name | list[Name] | tuple[Name, ...] | None
TieRule: TypeAlias = Literal[Ties, PositionTies, "reverse_index", "any"]

_LARGE_BATCH_AT = 3


def check(
    function: Callable[..., object],
    op: OperationName,
    *,
    arguments: str | None = None,
    rankings: Literal["order", "positions"] = "order",
    base: Literal[0, 1] | None = None,
    arrays: bool | Literal["int32"] | Callable[..., object] = False,
    batched: bool | Literal["row"] = False,
    arithmetic: Arithmetic = "float64",
    returns: Returns = "ranking",
    lower_is_better: bool = False,
    loss: OneOrMore[LossName] | Callable[[Ranking[int], Ranking[int]], Fraction | int] = None,
    ties: OneOrMore[TieRule] = None,
    gain: OneOrMore[Gain] = None,
    divisor: OneOrMore[Divisor] = None,
    unranked: OneOrMore[Unranked] = None,
    nan: NanPolicy | None = None,
    tolerance: float | None = None,
    correctly_rounded: bool = False,
    heuristic: bool = False,
    min_labels: int = 1,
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

    The function gets the operation's inputs as positional arguments, a distribution as two (its
    rankings and their probabilities) and ballots as two (their tiers and their voters). For optima
    it returns one ranking, or a list of them all.

    - `arguments`: other arguments, or another order, such as "relevance, scores, top_k=k".
    - `rankings`: an "order" lists the labels best first; "positions" give each label's place.
    - `base`: the least number in a ranking; by default 0 in an order and 1 in positions.
    - `arrays`: pass numpy arrays, with int64 for whole numbers unless this is "int32"; or what a
      function such as `torch.tensor` makes of them.
    - `batched`: pass many inputs along a first axis, or with "row" one input as a batch.
    - `arithmetic`: "exact" passes `Fraction`s and allows no error; floats get what they can hold.
    - `returns`: an "order", "positions", "tiers", the operation's own "scores", "any_scores" that
      sort the labels, or the "log" of a probability.
    - `lower_is_better`: the least score comes first, in the input and in "any_scores".
    - `loss`, `ties`, `gain`, `divisor`, `unranked`: the function's convention, or a list of those
      that it takes as an argument. For "risk_minimizers", `loss` may be a function of your own.
    - `nan`: also pass NaN as a score, which it should "propagate", "omit" or "raise" on.
    - `tolerance`: the error allowed to floats, as a share of the answer's largest possible value.
    - `correctly_rounded`: allow no error but that of the nearest float.
    - `heuristic`: pass any ranking, and report the worst regret.
    - `min_labels`, `max_labels`, `max_grade`, `max_voters`, `max_batch`: what it is meant for.
    - `require_labels`: fail unless a case of so many labels was judged, however long that takes.

    >>> check(lambda order, target: order.index(target) + 1, "position_error", max_labels=9).status
    'passed'
    """
    __tracebackhide__ = True
    operation = operation_named(op)
    if not callable(function):
        raise InvalidInputError(f"the first argument must be a function, not {function!r}")
    if callable(loss):
        require_one_of(op, "with a loss of your own, op", "risk_minimizers")
        operation, loss = minimizers_of(loss), None
    require_one_of(rankings, "rankings", "order", "positions")
    require_one_of(base, "base", 0, 1, None)
    require_one_of(callable(arrays) or arrays, "arrays, if not a function,", False, True, "int32")
    require_one_of(batched if isinstance(batched, str) else True, "batched", False, True, "row")
    require_one_of(arithmetic, "arithmetic", *TOLERANCES)
    require_one_of(returns, f"for {op}, returns", *operation.result.returns)
    require_one_of(
        nan, f"for {op} in {arithmetic} arithmetic, nan", None, *policies_of(operation, arithmetic)
    )
    if heuristic and (returns == "scores" or not operation.result.has_optima):
        raise InvalidInputError("heuristic=True is for a function that returns a ranking")
    conventions = {
        "loss": loss,
        "ties": ties,
        "gain": gain,
        "divisor": divisor,
        "unranked": unranked,
    }
    parameters, declared = _signature(operation, arguments, conventions)
    logarithms = returns == "log" or any(p.name == "log_weights" for p in parameters)
    if logarithms and (arithmetic == "exact" or correctly_rounded):
        raise InvalidInputError(
            'logarithms are rounded already, so they take no arithmetic="exact" or correct rounding'
        )
    scored = returns == "any_scores" or any(isinstance(f, ScoresField) for f in operation.fields)
    if lower_is_better and not scored:
        raise InvalidInputError('lower_is_better is for scores as input, or returns="any_scores"')
    calling = CallingConvention(
        rankings,
        base,
        arrays,
        "row" if batched == "row" else bool(batched),
        arithmetic,
        returns,
        parameters,
        bool(lower_is_better),
        _positive(max_grade, "max_grade"),
        _positive(max_voters, "max_voters"),
    )
    plan = Plan(
        operation,
        seed=whole(seed, "seed"),
        thorough=bool(thorough),
        arithmetic=arithmetic,
        min_labels=whole(min_labels, "min_labels"),
        max_labels=None if max_labels is None else whole(max_labels, "max_labels"),
        required=_positive(require_labels, "require_labels") or 0,
        declared=declared,
        fit=partial(Input.fitted, calling=calling),
    )
    candidate = Function(
        function,
        operation,
        calling,
        tolerance_for(arithmetic, tolerance, bool(correctly_rounded), bool(heuristic)),
        max_batch=_positive(max_batch, "max_batch") or LARGE_BATCH,
        large_at=min(plan.sizes(), key=lambda m: abs(m - _LARGE_BATCH_AT)),
    )
    report = run_check(candidate, plan, CALL_SECONDS[plan.thorough])
    if nan and report.status == "passed":
        report = with_nan(report, candidate, plan, nan)
    if report.status != "passed":
        raise CheckFailedError(report)
    if report.declined:
        reached = f"passed up to m = {report.largest:,}, but declined {report.declined:,} cases"
        warnings.warn(f"{op}: {reached}; see the report's notes", stacklevel=2)
    return report


def require_one_of(value: object, option: str, *allowed: object) -> None:
    """Refuse a value that an option does not have."""
    if value not in allowed:
        listed = " or ".join(map(repr, allowed))
        raise InvalidInputError(f"{option} must be {listed}, not {value!r}")


def _positive(value: int | None, option: str) -> int | None:
    if value is not None and whole(value, option) < 1:
        raise InvalidInputError(f"{option} must be 1 or more, not {value}")
    return value and int(value)


def _signature(
    operation: Operation, arguments: str | None, conventions: Mapping[str, object]
) -> tuple[tuple[Parameter, ...], dict[str, Sequence[str]]]:
    """What the function is passed, and the conventions that it is asked with."""
    written = None if arguments is None else _parameters(operation, arguments)
    named = {parameter.name for parameter in written or ()}
    choices = {field.name: field for field in operation.fields if isinstance(field, Choice)}
    declared: dict[str, Sequence[str]] = {}
    fixed = set()
    for name, given in conventions.items():
        if name not in choices:
            require_one_of(given, f"for {operation.name}, {name}", None)
            continue
        choice = choices[name]
        if given is None:
            given = choice.usual if choice.usual and name not in named else choice.values
        declared[name] = given if isinstance(given, list | tuple) and given else [str(given)]
        for value in declared[name]:
            require_one_of(value, f"for {operation.name}, {name}", *choice.values, *choice.extra)
        if isinstance(given, str):
            fixed.add(name)
    if written is None:
        usual = (name for field in operation.fields for name in field.names if name not in fixed)
        return tuple(map(Parameter, usual)), declared
    for field in operation.fields:
        forms = (field.names[0], *field.other_names)
        if named.isdisjoint(forms) and not field.optional and field.name not in fixed:
            raise InvalidInputError(
                f"for {operation.name}, arguments must name {' or '.join(forms)}"
            )
    return written, declared


def _parameters(operation: Operation, arguments: str) -> tuple[Parameter, ...]:
    if not isinstance(arguments, str):
        raise InvalidInputError(f'arguments must be a text such as "y, x", not {arguments!r}')
    offered = [name for field in operation.fields for name in field.names + field.other_names]
    parameters = []
    for word in arguments.split(","):
        keyword, _, name = map(str.strip, word.rpartition("="))
        require_one_of(
            name, f"for {operation.name}, an argument", *dict.fromkeys([*offered, *OF_THE_SIZE])
        )
        parameters.append(Parameter(name, keyword))
    return tuple(parameters)
