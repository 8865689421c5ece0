"""Working out how to call a function: from the names of its parameters, and by trial.

Nothing here chooses an operation or a convention. Trial never changes the order of arguments.
"""

import inspect
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product, takewhile
from typing import Literal, TypeAlias

from exactrank import InvalidInputError
from exactrank.oracle.adapters.extra_cases import with_means
from exactrank.oracle.adapters.function import OF_THE_SIZE, Calls, Function
from exactrank.oracle.engine.candidate import Observation, Stopwatch, observe
from exactrank.oracle.engine.explanation import diagnose
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.kinds.calling import Arrays, CallingConvention, Parameter
from exactrank.oracle.kinds.scores import GAIN, RELEVANCE, RETRIEVED
from exactrank.oracle.operations.operation import Case, Operation
from exactrank.oracle.report import Report

_IDS = "targets target_set qrels target"
_TRUTH = "relevant|expected|gold|truth|actual|positive|target|true|label|reference|answer|correct"
_GRADED = "qrel|judg|grade|gain|relevance|^rels?$"
_CUTOFF = "^(top_?[kn]|at_?k|cut_?off|depth|limit|at|n)$"
_HINTS = {
    _CUTOFF: "k",
    r"^(m|n|size|(n|num|number_of)_?(labels|items|cand\w*|alt\w*|classes))$": "m",
    r"^(method|ties?(_\w+)?)$": "ties",
    r"^(p|persistence|decay)$": "p",
    r"^(c|(rrf|rank)_?(k|const\w*)|k_\w+|const\w*)$": "k",
    r"lists|rankings|runs|results": "lists",
    r"^log": "log_weights",
    r"count|voters|weights?$|multiplicit": "voters",
    r"ballot|vote|profile|pref|rankings|orders": "ballots orders places",
    r"ballot|vote|rankings|orders": "rankings",
    r"retriev|ranked|recommend": "retrieved predicted scores",
    r"pred|hat$|guess|estimate": "predicted scores retrieved",
    r"^(label|class)_(score|logit|prob)": "scores",
    r"qrel|judg": "qrels relevance",
    _GRADED: "relevance qrels",
    rf"{_TRUTH}|^(y|gt)$": f"true relevance {_IDS}",
    r"score|logit|prob|simil|confid": "scores",
    r"prob|weight": "probabilities",
    r"rank|order|output|result|returned": "predicted retrieved scores",
    r"hits|docs|ids|items|recs|^run$": "retrieved",
    r"^(labels|candidates|alternatives|items|classes)$": "labels",
}
"""For a word in a parameter's name, the arguments that it may be, the likeliest first."""
_PROBES = 12
_LONGEST_ROW = 1_000  # batches of longer ones take minutes to try
_RUNS = 1 / 3
"""The score of a call that answers half of the cases."""
_CHANCE = 0.1
"""A later call must be better by more than chance makes it."""
_UNNAMED = ("retrieved", "orders", "places")
"""The other forms that are tried for a parameter whose name says nothing."""
_BATCHED: tuple[bool | Literal["row"], ...] = (False, "row")
_NARROWER = {"ballots": ("orders", "places"), "targets": ("target",), "target_set": ("target",)}
"""For a form, those that leave out some of its inputs."""
_REFUSAL = re.compile(r"it raised (ValueError|AssertionError|Invalid\w+Error)")
_SLOW_START = 1
"""The seconds that a call is taken to need before any is timed, as it may compile or import."""


Signature: TypeAlias = tuple[tuple[Parameter, ...], int | None]
"""The parameters, and the highest grade that their names allow."""
Call: TypeAlias = CallingConvention
Prepare: TypeAlias = Callable[[Call], tuple[Function, Plan]]


def forms(operation: Operation) -> dict[str, str]:
    """Each argument that can be passed, and the usual one that it stands for."""
    usual = {name: name for field in operation.fields for name in field.arguments}
    other = {name: field.arguments[0] for field in operation.fields for name in field.other_forms}
    first = {operation.variant[0]: next(iter(usual))} if operation.variant else {}
    return {name: name for name in OF_THE_SIZE} | first | other | usual


def parameters_of(function: Callable[..., object]) -> list[inspect.Parameter]:
    """Those with names of their own, or none if the function does not tell them all."""
    try:
        found = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []
    if any(p.kind == p.VAR_POSITIONAL for p in found):
        return []
    return [p for p in found if p.kind != p.VAR_KEYWORD]


def forms_by_name(
    function: Callable[..., object], operation: Operation, usual: Sequence[str]
) -> dict[str, list[str]]:
    """The forms that each parameter may have, if its name says which argument it is."""
    stands_for, found = forms(operation), {}
    free = set(stands_for.values())
    k_is_a_cutoff = "lists" not in stands_for
    hints = {words: row for words, row in _HINTS.items() if words != _CUTOFF or k_is_a_cutoff}
    parameters = sorted(parameters_of(function), key=lambda p: p.default is not p.empty)
    for exact, p in product((True, False), parameters):
        name = p.name.lower()
        hinted = [x for words, row in hints.items() if re.search(words, name) for x in row.split()]
        own = [name] if stands_for.get(name) not in (None, "labels") else []
        # Whole rankings in place of ballots would leave out ties and short ballots.
        hinted = [x for x in hinted if x != "rankings" or stands_for.get(x) == x]
        offered = [x for x in dict.fromkeys(own + hinted) if stands_for.get(x) in free]
        if p.name in found or not offered or (exact and offered[:1] != own):
            continue
        # A convention with a default is the function's own business, unless several are asked.
        if (slot := stands_for[offered[0]]) in (*usual, *OF_THE_SIZE) or p.default is p.empty:
            found[p.name] = [x for x in offered if stands_for[x] == slot]
            free.remove(slot)
    return found


def signatures(
    function: Callable[..., object], operation: Operation, usual: Sequence[str]
) -> Iterator[Signature]:
    """The ways to pass the arguments that agree with the function's names, the likeliest first.

    A parameter whose name says nothing gets the next of the `usual` arguments.
    """
    parameters, known = parameters_of(function), forms_by_name(function, operation, usual)
    stands_for = forms(operation)
    left = [x for x in usual if x not in {stands_for[some[0]] for some in known.values()}]
    needed = {f.arguments[0] for f in operation.fields if not f.optional} & set(left)
    optional = {p.name: p for p in parameters if p.default is not p.empty}
    skip = [x for x, p in optional.items() if p.kind == p.KEYWORD_ONLY or re.search(_CUTOFF, x)]
    unknown = [p.name for p in parameters if p.name not in (*known, *skip)]
    # An optional m, or list of the labels, is first left at its default.
    sizes = {x for x in known if x in optional and known[x][0] in OF_THE_SIZE.keys() - usual}
    for n in range(min(len(left), len(unknown)), len(unknown - optional.keys()) - 1, -1):
        for taken, skipped in product(combinations(left, n), [sizes, set()] if sizes else [sizes]):
            if needed <= set(taken):
                given = {name: some for name, some in known.items() if name not in skipped}
                for parameter, name in zip(unknown, taken, strict=False):
                    given[parameter] = [name, *(x for x in _UNNAMED if stands_for.get(x) == name)]
                yield from _each_form(operation, parameters, given)


def _each_form(
    operation: Operation, parameters: Sequence[inspect.Parameter], given: dict[str, list[str]]
) -> Iterator[Signature]:
    """Each choice of forms. Truth that is not named as grades is 0 or 1, unless grades count."""
    truth = next((p for p in parameters if RELEVANCE.name in given.get(p.name, ())), None)
    others = [name for name in given if not truth or name != truth.name]
    for forms_of_others in product(*(given[name] for name in others)):
        chosen = dict(zip(others, forms_of_others, strict=True))
        if truth is None:
            yield _passed(parameters, chosen), None
            continue
        name, has_gain = truth.name.lower(), GAIN in operation.fields
        graded, beside_ids = re.search(f"{_GRADED}|score", name), RETRIEVED.name in forms_of_others
        binary = not graded and not has_gain and re.search(_TRUTH, name)
        truths = given[truth.name]
        if re.search("dict|Dict|Mapping", str(truth.annotation)):
            truths = ["qrels"]
        elif graded and has_gain:  # ids would hide a loss of the grades
            truths = [x for x in truths if x in (RELEVANCE.name, "qrels")]
            truths = sorted(truths) if beside_ids else truths  # a dict first
        elif beside_ids and truths[0] != "qrels":  # then the truth is most likely ids too
            truths = [*truths, *_IDS.split()] if graded else [*_IDS.split(), *truths]
        for form in dict.fromkeys(truths):
            max_grade = 1 if binary and form == RELEVANCE.name else None
            yield _passed(parameters, chosen | {truth.name: form}), max_grade


def _passed(
    parameters: Sequence[inspect.Parameter], chosen: dict[str, str]
) -> tuple[Parameter, ...]:
    """The chosen forms: by position until a parameter is left out, and then by keyword."""
    passed: list[Parameter] = []
    for i, p in enumerate(parameters):
        if p.name in chosen:
            by_keyword = p.kind == p.KEYWORD_ONLY or i > len(passed)
            passed.append(Parameter(chosen[p.name], p.name if by_keyword else ""))
    return tuple(passed)


def calls_by_name(
    function: Callable[..., object], operation: Operation, usual: Sequence[str], given: Call
) -> list[Call]:
    """The `given` options with each of the `signatures`; if there is none, the usual arguments."""
    calls = [
        replace(given, parameters=parameters, max_grade=given.max_grade or max_grade)
        for parameters, max_grade in signatures(function, operation, usual)
    ]
    if not calls and (own := parameters_of(function)):
        try:
            inspect.Signature(own).bind(*usual)
        except TypeError:
            raise InvalidInputError(
                f"the function takes ({', '.join(p.name for p in own)}), which does not fit "
                f"({', '.join(usual)}); give `arguments`, or wrap it in a function that does"
            ) from None
    return calls or [given]


def infer_call(calls: Sequence[Call], given: Call, prepare: Prepare, fixed_answers: bool) -> Call:
    """The first of the calls that is right on a few cases, or else the nearest to that.

    Other kinds of array, and last of all the `given` arguments, are tried only while nothing runs.
    Without `fixed_answers`, what is right depends on the arguments' forms, so the first that run
    are kept.
    """

    @cache
    def cases_for(parameters: tuple[Parameter, ...]) -> list[Case]:
        return _trial_cases(prepare(replace(given, parameters=parameters, max_grade=1))[1])

    def score(call: Call, cases_of: Call, guarded: bool = True) -> float:
        """From 0 if every case is an error, to 1 if none is wrong. A wrong form may hang."""
        try:
            function = replace(prepare(call)[0], calls=Calls(longest=_SLOW_START))
            probe = partial(_probe, function, cases_for(cases_of.parameters))
            hung: list[Observation] = []
            observed = function.guarded(probe, otherwise=hung) if guarded else probe()
        except Exception:  # these options do not go together, or this array has no such shape
            return 0
        points = [0 if x.reply.fault == "error" else 2 if x.problem else 3 for x in observed]
        return sum(points) / (3 * len(points) or 1)

    def has_a_known_bug(call: Call) -> bool:
        """A batch can hide it: there `len(a)` counts the rows, and axis 1 is another axis."""
        function = prepare(call)[0]
        observed = _probe(function, cases_for(call.parameters))
        return diagnose(observed, function.tolerance).cause is not None

    with warnings.catch_warnings(action="ignore"):
        (best, *others), *later = _rounds(calls, given)
        most = score(best, best, guarded=False)
        for i, trials in enumerate([others, *later]):
            runs = most >= _RUNS
            if runs and i > (1 if given.batched is None else 0):  # round 1 has the first batches
                break
            for call in trials:
                same_forms = call.parameters == best.parameters
                if most == 1 or not (fixed_answers or most < _RUNS or same_forms):
                    continue
                own = score(call, call)
                if i and runs:  # wrong code for one row is easily right on a batch of one
                    better = own > most and _takes_batches(call, prepare)
                    better = better and not (same_forms and has_a_known_bug(best))
                else:
                    better = own == 1 or own > most + _CHANCE
                # Code that takes both forms must be right on the wider one.
                if better and not (_is_narrower(call, best) and score(best, call) == 1):
                    most, best = own, call
        if most < _RUNS:
            return best
        return _with_bounds(best, given, prepare, cases_for(best.parameters))


def _takes_batches(call: Call, prepare: Prepare) -> bool:
    """Whether it is right on several rows without ties, whatever its tie rule is."""
    function, plan = prepare(replace(call, max_grade=1, untied=True))
    if (m := _trial_cases(plan)[0].m) > _LONGEST_ROW:
        return False
    passed = Report(plan.operation.name, "passed", largest=m)
    report = with_means(passed, function, replace(plan, min_labels=m, max_labels=m))
    return report.status == "passed" and report.cases > 0


def _rounds(calls: Sequence[Call], given: Call) -> Iterator[list[Call]]:
    loaded = (("pandas", "Series"), ("polars", "Series"), ("torch", "tensor"))
    usual: list[Arrays] = [False, True] if given.arrays is None else [given.arrays]
    others = [getattr(sys.modules[x], name) for x, name in loaded if x in sys.modules]
    rounds = [(calls, usual), (calls, others if given.arrays is None else [])]
    for some, arrays in rounds if given in calls else [*rounds, ([given], usual)]:
        for batched in _BATCHED if given.batched is None else [given.batched]:
            yield [replace(call, arrays=x, batched=batched) for x, call in product(arrays, some)]


def _is_narrower(call: Call, other: Call) -> bool:
    pairs = product(call.parameters, other.parameters)
    return any(narrow.name in _NARROWER.get(wide.name, ()) for narrow, wide in pairs)


def _probe(function: Function, cases: Sequence[Case]) -> list[Observation]:
    observed: list[Observation] = []
    watch = Stopwatch()
    for case in cases:
        observed += observe(function, [case])
        if watch.is_past(1) or (len(observed) == 4 and not any(x.reply.answer for x in observed)):
            break
    return observed


def _trial_cases(plan: Plan, least: int = 4) -> list[Case]:
    sizes = plan.sizes()
    m = next((m for m in sizes if m >= least), sizes[-1])
    return plan.ordinary_cases(m, _PROBES if m <= 12 else 1) or plan.cases(m)[:1]


def _with_bounds(call: Call, given: Call, prepare: Prepare, ordinary: Sequence[Case]) -> Call:
    """What the function refuses outright is no part of its job: grades, and one or two labels.

    A crash, such as a division by 0, is no refusal.
    """
    function, plan = prepare(replace(call, max_grade=1))

    def refused(cases: Sequence[Case]) -> list[bool]:
        return [bool(_REFUSAL.match(seen.reply.message)) for seen in _probe(function, cases)]

    if given.batched is None and call.batched and not function.ask(ordinary[:1])[0].is_mean:
        call = replace(call, batched=True)
    bounded = call
    few = [m for m in plan.sizes()[:-1] if m <= 2 and call.min_labels is None]
    if unfit := list(takewhile(lambda m: all(refused(plan.ordinary_cases(m, 4)) or [False]), few)):
        bounded = replace(bounded, min_labels=max(unfit) + 1)
    if call.max_grade is None and function.calling.takes(RELEVANCE.name):
        graded = _trial_cases(prepare(call)[1], 6)
        if any(refused([case for case in graded if max(case.input[RELEVANCE]) > 1])):
            bounded = replace(bounded, max_grade=1)
    return call if bounded == call or any(refused(ordinary)) else bounded
