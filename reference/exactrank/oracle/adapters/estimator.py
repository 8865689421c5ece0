"""Checking a whole estimator: is each ranking one that its own pairwise outputs allow?"""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from itertools import combinations
from typing import Literal, Protocol, TypeVar

from exactrank import Relation
from exactrank.errors import InvalidInputError
from exactrank.oracle.engine.candidate import Observation, Reply
from exactrank.oracle.engine.explanation import diagnose
from exactrank.oracle.kinds.answer import Answer, tolerance_for
from exactrank.oracle.kinds.calling import in_sequence, real_number, require_one_of, to_builtins
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.operations.aggregators import RELATION, relation_from
from exactrank.oracle.operations.operation import Case
from exactrank.oracle.report import CheckFailedError, Report
from exactrank.ranking import Ranking, distinct_labels

Data = TypeVar("Data", contravariant=True)
Rows = TypeVar("Rows")

RECIPROCAL_WITHIN = Fraction("1e-6")


class PairwiseEstimator(Protocol[Data]):
    """What `check_estimator` calls."""

    @property
    def classes_(self) -> Iterable[Hashable]: ...
    def predict_relation(self, X: Data, /) -> object: ...
    def predict_ranking(self, X: Data, /) -> Iterable[object]: ...


def check_estimator(
    estimator: PairwiseEstimator[Rows],
    X: Rows,
    op: Literal["weighted_voting", "copeland", "kemeny", "ric_p"],
    *,
    tolerance: float | None = None,
) -> Report:
    """Check that, for each row of `X`, a fitted estimator's ranking is one that the exact
    aggregator allows for the estimator's own pairwise probabilities.

    `predict_relation(X)` must give an m × m matrix for each row, in the order of `classes_`, and
    `predict_ranking(X)` a `Ranking` or a list of the labels, best first. The upper triangle is
    taken exactly, and a lower one that is off by more than 1e-6 is an `InvalidInputError`. Rankings
    are judged within float32's tolerance, or the one given; a wrong one is a `CheckFailedError`.
    """
    __tracebackhide__ = True
    require_one_of(op, "op", "weighted_voting", "copeland", "kemeny", "ric_p")
    allowed = tolerance_for("float32", tolerance)
    for name in ("predict_relation", "predict_ranking", "classes_"):
        if not hasattr(estimator, name):
            raise InvalidInputError(f"the estimator must be fitted and have {name}")
    labels = distinct_labels(_listed(estimator.classes_))
    if len(labels) < 2:
        raise InvalidInputError("classes_ must have two or more labels, or no ranking can be wrong")
    matrices = _listed(estimator.predict_relation(X))
    rankings = _listed(estimator.predict_ranking(X))
    if len(matrices) != len(rankings):
        raise InvalidInputError(f"{len(rankings)} rankings need as many matrices, one for each row")
    if _rows_of(X) not in (None, len(rankings)):
        raise InvalidInputError(f"X has {_rows_of(X)} rows, but there are {len(rankings)} rankings")
    observed = []
    for row, (matrix, ranking) in enumerate(zip(matrices, rankings, strict=True)):
        case = Case(OPERATIONS[op], RELATION(_exact_relation(row, matrix, labels)))
        order = _order(row, ranking, labels)
        answer = Answer(orders=(order,))
        reply = Reply(answer, raw={"order": list(order)})
        observed.append(Observation(case, [case], reply, case.judge(answer, allowed)))
    failed = [row for row, seen in enumerate(observed) if seen.problem]
    if not observed:
        raise CheckFailedError(Report(op, "failed", notes=("no case was checked: X has no rows",)))
    if not failed:
        return Report(op, "passed", len(observed), len(labels))
    row = failed[0]
    code = f"print(estimator.predict_relation(X)[{row}], estimator.predict_ranking(X)[{row}])"
    notes = (
        f"{len(failed):,} of {len(observed):,} rows failed, and this is row {row}",
        f"the labels 0, 1, ... are {list(labels)!r}",
    )
    found, cause = observed[row].counterexample(code), diagnose(observed, allowed).cause
    raise CheckFailedError(Report(op, "failed", len(observed), len(labels), found, cause, notes))


def _listed(values: object) -> list[Hashable]:
    values = in_sequence(to_builtins(values, depth=0))
    return list(values) if isinstance(values, Iterable) else [values]


def _rows_of(X: object) -> int | None:
    """The number of rows, if the type of X tells it."""
    if shape := getattr(X, "shape", None):
        return int(shape[0])
    return len(X) if isinstance(X, list | tuple) else None


def _exact_relation(row: int, matrix: object, labels: Sequence[Hashable]) -> Relation[int]:
    m = len(labels)
    if hasattr(matrix, "loc") and all(set(axis) == set(labels) for axis in matrix.axes):  # type: ignore[attr-defined]
        matrix = matrix.loc[list(labels), list(labels)].to_numpy()
    rows = listed if isinstance(listed := to_builtins(matrix), list) else []
    if len(rows) != m or any(not isinstance(r, list) or len(r) != m for r in rows):
        raise InvalidInputError(f"row {row}: the relation must be {m} × {m}, like classes_")
    upper = []
    for i, j in combinations(range(m), 2):
        where = f"row {row}, labels {labels[i]!r} and {labels[j]!r}"
        try:
            forth, back = real_number(rows[i][j]), real_number(rows[j][i])
        except InvalidInputError as error:
            raise InvalidInputError(f"{where}: {error}") from None
        if not -RECIPROCAL_WITHIN <= forth <= 1 + RECIPROCAL_WITHIN:
            raise InvalidInputError(f"{where}: the probability {rows[i][j]} is outside [0, 1]")
        if abs(forth + back - 1) > RECIPROCAL_WITHIN:
            why = f"{rows[i][j]} and {rows[j][i]} do not sum to 1 within 1e-6"
            raise InvalidInputError(f"{where}: the relation is not reciprocal, since {why}")
        upper.append(min(max(forth, Fraction(0)), Fraction(1)))
    return relation_from(m, upper)


def _order(row: int, ranking: object, labels: Sequence[Hashable]) -> tuple[int, ...]:
    if isinstance(ranking, Mapping | Set):
        raise InvalidInputError(f"row {row}: {ranking!r} is not a list, so it has no order")
    listed = ranking.order if isinstance(ranking, Ranking) else _listed(ranking)
    try:
        return tuple(map(labels.index, listed))
    except (ValueError, TypeError):
        rule = "must list the labels of classes_, best first"
        raise InvalidInputError(f"row {row}: the ranking {listed!r} {rule}") from None
