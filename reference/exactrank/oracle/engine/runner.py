"""One check of one operation: raise the size while answers come quickly, and explain a failure."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from exactrank import LimitError
from exactrank.oracle.engine.candidate import TIMER_NOISE, Candidate, Observation, observe
from exactrank.oracle.engine.explanation import failure_report
from exactrank.oracle.engine.plan import SMALL, Plan
from exactrank.oracle.kinds.answer import shown
from exactrank.oracle.kinds.orders import DEFAULT_LIMIT, Orders
from exactrank.oracle.operations.operation import FIRST_SIZES, Case, Operation
from exactrank.oracle.report import Report, noted

MAX_CRASHES = 3
CALL_SECONDS = {False: 1.0, True: 10.0}
"""The longest that one answer is expected to take, in a quick check and in a thorough one."""

# Budgets of the implementation's own time, as multiples of CALL_SECONDS.
_BUDGET_OF_A_SMALL_SIZE = 0.5
_BUDGET_OF_A_LARGER_SIZE = 0.2
_BUDGET_OF_AN_OVERFLOW = 4
_BUDGET_OF_THE_CHECK = 10

_STEADY_UP_TO = 8
"""Up to this size, a timeout is a failure even in an operation whose times are erratic."""
_LEAST_CALLS = 3
"""The calls at each size that no budget stops."""
_CASES_TO_DIAGNOSE = 30
"""After a failure, more cases of that size are asked until there are so many in all."""
_CLEARLY_TIMED = 5e-3


def run_check(
    candidate: Candidate,
    plan: Plan,
    call_seconds: float,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """Check the candidate on the plan's cases."""
    schedule = _SizeSchedule(candidate, plan, call_seconds)
    steps = schedule.steps(progress)
    if any(steps):  # a failure, which a hang on one of the further cases must not lose
        candidate.guarded(lambda: all(steps), otherwise=True)
    name, declined = plan.operation.name, len(schedule.declined)
    if not (judged := [seen for seen in schedule.observed if not seen.declined]):
        unsupported = {seen.reply.fault for seen in schedule.observed} == {"unsupported"}
        report = Report(name, "unsupported" if unsupported else "failed", declined=declined)
        return noted(report, "no case was checked", *schedule.all_notes())
    if not any(seen.problem for seen in judged):
        judged = _after_declines(schedule.observed, plan)
    cases = list(dict.fromkeys(seen.case for seen in judged))
    report = Report(name, "passed", len(cases), max(case.m for case in cases))
    remarks = dict.fromkeys(seen.reply.remark for seen in judged if seen.reply.remark)
    if any(seen.problem for seen in judged):
        return failure_report(noted(report, *remarks), candidate, plan, judged)
    report = _with_coverage(replace(report, declined=declined), plan.operation, judged)
    if report.largest < (needed := max(plan.required, plan.least_to_pass)):
        report = unreached(report, needed)
    elif candidate.tolerance.heuristic and isinstance(result := plan.operation.result, Orders):
        answers = {seen.case: seen.reply.answer for seen in judged if seen.reply.answer}
        regrets = {x: result.regret(x, answers[x], candidate.tolerance) for x in answers}
        report = _with_regret(report, regrets)
    return noted(report, *schedule.all_notes(), *remarks, plan.operation.caveat)


def unreached(report: Report, required: int) -> Report:
    """The report of a check that stopped short of a size that it needs."""
    note = f"m = {required:,} is required, and was not reached"
    return replace(report, status="failed", notes=(note, *report.notes))


def _with_coverage(report: Report, operation: Operation, judged: Sequence[Observation]) -> Report:
    cases = list(dict.fromkeys(seen.case for seen in judged))
    parts = [field.coverage([case.input[field] for case in cases]) for field in operation.fields]
    parts.append(operation.result.coverage(cases))
    had = [part.had for part in parts]
    lacked = [f"more than {report.largest:,} labels"]
    lacked += [gap for part in parts for gap in part.lacked.split("; ")]
    if (fewest := min(case.m for case in cases)) > operation.sizes.least:
        lacked.insert(0, f"fewer than {fewest:,} labels")
    if (batch := max(len(seen.batch) for seen in judged)) > 1:
        had.append(f"batches of up to {batch:,}")
    covered, not_covered = (tuple(dict.fromkeys(filter(None, words))) for words in (had, lacked))
    return replace(report, covered=covered, not_covered=not_covered)


def _with_regret(report: Report, regrets: Mapping[Case, Fraction]) -> Report:
    missed, worst = list(filter(regrets.get, regrets)), max(regrets, key=regrets.__getitem__)
    note = f"as a heuristic, it missed the optimum in {len(missed):,} of {len(regrets):,} cases"
    if missed:
        note += f". Its worst regret is {shown(regrets[worst])}, at m = {worst.m:,}"
        report = replace(report, worst_input=worst.input.to_json())
    if missed and worst.scale:
        share, m = max((regrets[case] / case.scale, case.m) for case in missed)
        note += f"; as a share of the scale, {float(share):.2g}, at m = {m:,}"
    return noted(replace(report, worst_regret=regrets[worst]), note)


def _after_declines(observed: Sequence[Observation], plan: Plan) -> list[Observation]:
    """The observations that count, where no answer is wrong.

    A declined case is a failure, unless it is excused or is past a limit. A limit caps the size:
    the cases from that size on do not count, and too low a cap is a failure too.
    """
    answered = [seen for seen in observed if not seen.declined]
    declined = _unexcused(observed)
    first = min((seen.case.m for seen in declined), default=math.inf)
    below = [seen for seen in answered if seen.case.m < first]
    if below and max(seen.case.m for seen in below) >= plan.least_to_pass:
        declined = [seen for seen in declined if seen.reply.fault == "unsupported"]
    if not declined:
        return below
    advice = "If it is meant for fewer labels, give that number as the maximum of the check"
    return answered + [
        replace(seen, batch=[seen.case], problem=f"it declines: {seen.reply.message}. {advice}")
        for seen in declined
    ]


def _unexcused(observed: Sequence[Observation]) -> list[Observation]:
    """The declined cases, but for those of a convention that is never answered, and long numbers.

    Long numbers are the cause only if it has declined some at a size where it answers others.
    """
    answered = [seen.case for seen in observed if not seen.declined]
    conventions, sizes = {case.conventions for case in answered}, {case.m for case in answered}
    declined = [seen for seen in observed if seen.declined and seen.case.conventions in conventions]
    long = {seen.case for seen in declined if not seen.case.input.is_ordinary}
    since = min((case.m for case in long if case.m in sizes), default=math.inf)
    return [seen for seen in declined if seen.case not in long or seen.case.m < since]


class _SizeSchedule:
    """The observations so far, and the decision whether to go on."""

    def __init__(self, candidate: Candidate, plan: Plan, call_seconds: float) -> None:
        self.observed: list[Observation] = []
        self._candidate, self._plan, self._call_seconds = candidate, plan, call_seconds
        self._notes: list[str] = []
        self._latest: list[Observation] = []
        self._slowest: dict[int, float] = {}
        self._failed, self._crashes, self._skipped, self._spent = False, 0, 0, 0.0
        self._lists_every_optimum = False
        self._overflow = plan.operation.sizes.overflow

    @property
    def declined(self) -> list[Observation]:
        return [seen for seen in self.observed if seen.declined]

    def steps(self, progress: Callable[[int, int], object]) -> Iterator[bool]:
        """Ask the cases, a batch at each step, which yields whether any has failed."""
        sizes = self._plan.sizes()
        for done, m in enumerate(sizes):
            progress(done, len(sizes))
            if not self._allows(m) or not (yield from self._visit(m)):
                return

    def _visit(self, m: int) -> Generator[bool, None, bool]:
        """Ask the cases of one size. Returns whether larger sizes are still of use."""
        budget = _BUDGET_OF_A_SMALL_SIZE if m <= SMALL else _BUDGET_OF_A_LARGER_SIZE
        self._latest, spent = [], 0.0
        if not (cases := self._plan.cases(m)):
            return True
        for calls, batch in enumerate(self._candidate.batches(cases)):
            try:
                late = calls >= _LEAST_CALLS and spent > budget * self._call_seconds
                asked = [] if late else [case for case in batch if not self._is_long_to_list(case)]
                self._skipped += len(batch) - len(asked)
                if not asked:
                    continue
                seen = observe(self._candidate, asked)
            except LimitError as error:
                self._notes.append(f"stopped at m = {m:,}, where the oracle gave up: {error}")
                return False
            if not self._record(seen):
                return False
            yield self._failed
            # The first call at a size may compile code for it, which later ones do not repeat.
            spent += sum(one.reply.seconds for one in seen) if calls else 0
        if not self._latest:
            self._notes.append(f"stopped at m = {m:,}, where there are too many optima to list")
            return False
        self._spent += spent
        self._slowest[m] = max(seen.reply.seconds for seen in self._latest)
        return m < SMALL or not all(seen.declined for seen in self._latest)

    def _is_long_to_list(self, case: Case) -> bool:
        """Where all labels tie, right code that lists every optimum would list m! of them."""
        return self._lists_every_optimum and _has_many_optima(case)

    def _gives_counts(self) -> bool:
        return any(seen.reply.answer and seen.reply.answer.count for seen in self.observed)

    def _record(self, seen: list[Observation]) -> bool:
        fault, m = seen[0].reply.fault, seen[0].case.m
        if fault == "hang" and m > _STEADY_UP_TO and self._plan.operation.sizes.erratic:
            self._notes.append(f"stopped at m = {m}, which is not judged: {seen[0].problem}")
            return False
        if fault == "hang" and self._gives_counts() and _has_many_optima(seen[0].case):
            self._notes.append(f"a large tie at m = {m} is not judged: no count came in time")
            self._lists_every_optimum = True
            return True
        self.observed += seen
        self._latest += seen
        self._failed |= any(one.problem for one in seen)
        self._crashes += fault == "crash"
        for answer in filter(None, (one.reply.answer for one in seen)):
            if not answer.tied and len(answer.orders) > (answer.limit or 1):
                self._lists_every_optimum = True
        can_be_diagnosed = self._failed and m > SMALL and len(self.observed) >= _CASES_TO_DIAGNOSE
        return not (fault == "hang" or self._crashes >= MAX_CRASHES or can_be_diagnosed)

    def _allows(self, m: int) -> bool:
        """Whether to go on to this size."""
        if not self._latest or m < SMALL:
            return True
        if self._failed:
            return m <= SMALL and self._forecast(m) <= self._call_seconds
        if m <= max(self._plan.required, self._plan.least_to_pass):
            return True
        if self._is_slow(m) and not self._is_exponential():
            self._time_again()
        if self._is_slow(m) or self._spent > _BUDGET_OF_THE_CHECK * self._call_seconds:
            more = "" if self._plan.thorough else "; a thorough check waits longer"
            self._notes.append(f"stopped before m = {m:,}, where answers would be slow{more}")
            if m <= self._overflow:
                takes = f"it takes m = {self._overflow:,}"
                self._notes.append(f"an overflow of 32 bits was not looked for: {takes}")
            return False
        return True

    def _is_slow(self, m: int) -> bool:
        """Whether an answer would take too long. Reaching the first overflow is worth more time."""
        if m <= self._overflow:
            wait = _BUDGET_OF_AN_OVERFLOW * self._call_seconds
            if self._forecast(self._overflow) <= wait:
                return False
        return self._forecast(m) > self._call_seconds

    def _forecast(self, m: int) -> float:
        """The time of one answer, by a power law through two earlier sizes: at least quadratic."""
        last = max(self._slowest)
        seconds, power = self._slowest[last], 2.0
        if earlier := [size for size in self._slowest if size <= last / 1.3]:
            growth = max(seconds, TIMER_NOISE) / max(self._slowest[earlier[-1]], TIMER_NOISE)
            power = max(power, math.log(growth) / math.log(last / earlier[-1]))
        return seconds * math.pow(m / last, power)

    def _is_exponential(self) -> bool:
        """Whether the time has doubled twice running, while the sizes rose by small steps.

        Such code is not timed again: its second call may be quick because it has cached a table.
        """
        third_last, second_last, last = [1.0, 1.0, *self._slowest.values()][-3:]
        doubled_twice = 4 * max(third_last, _CLEARLY_TIMED) < 2 * second_last < last
        return doubled_twice and max(self._slowest) <= FIRST_SIZES[-1]

    def _time_again(self) -> None:
        """One slow call may be an accident, such as a collection of garbage."""
        slowest = max(self._latest, key=lambda seen: seen.reply.seconds)
        again = self._candidate.ask(slowest.batch)[0].seconds
        others = [seen.reply.seconds for seen in self._latest if seen.batch is not slowest.batch]
        self._slowest[slowest.case.m] = max([min(again, slowest.reply.seconds), *others])

    def all_notes(self) -> list[str]:
        notes = list(self._notes)
        if declined := self.declined:
            m, why = declined[0].case.m, declined[0].reply.message
            notes.append(f"it declined {len(declined):,} cases, from m = {m:,}: {why}")
            answered = {seen.case.conventions for seen in self.observed if not seen.declined}
            never = sorted({seen.case.conventions for seen in declined} - answered)
            if answered and never:
                notes.append(f"it declined every case with {'; '.join(never)}")
        if miscounted := sum(map(_is_miscounted, self.observed)):
            notes.append(
                f"in {miscounted:,} small cases its number of optima is not the exact one. "
                "Rounding may excuse that, so it is judged only in exact arithmetic"
            )
        if self._skipped:
            notes.append(f"{self._skipped:,} cases were left out to save time")
        return notes


def _has_many_optima(case: Case) -> bool:
    return case.solution.optima is not None and case.solution.optima.count > DEFAULT_LIMIT


def _is_miscounted(seen: Observation) -> bool:
    answer, case = seen.reply.answer, seen.case
    if answer is None or answer.count is None or case.m > SMALL:
        return False
    return case.solution.optima is not None and answer.count != case.solution.optima.count
