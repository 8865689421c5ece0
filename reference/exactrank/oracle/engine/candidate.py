"""What a check needs of the implementation under test, be it a function or a program."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from exactrank.oracle.kinds.answer import Answer, Tolerance
from exactrank.oracle.operations.operation import Case
from exactrank.oracle.report import Counterexample

Outcome = TypeVar("Outcome")
Fault: TypeAlias = Literal["unsupported", "limit", "error", "crash", "hang"]
"""Why there is no answer. The first two decline the case; the last two end a program."""
TIMER_NOISE = 1e-3


@dataclass(frozen=True)
class Reply:
    """The `answer` to one case, or the `fault` and a `message`. `raw` is what came, as JSON."""

    answer: Answer | None = None
    fault: Fault | None = None
    message: str = ""
    raw: object = None
    seconds: float = 0.0
    remark: str = ""
    """Something that the report should note, though it is no failure."""
    is_mean: bool = False
    """Whether the answer is one for the whole batch."""


class Candidate(ABC):
    """An implementation under test."""

    tolerance: Tolerance

    @abstractmethod
    def ask(self, batch: Sequence[Case]) -> list[Reply]:
        """One reply for each case."""

    @abstractmethod
    def code(self, batch: Sequence[Case], case: Case) -> str:
        """Code that asks the batch again and shows the answer to one of its cases."""

    @abstractmethod
    def other_conventions(self) -> Iterator[tuple[str, Mapping[str, object], "Candidate"]]:
        """The same code called in other ways: what it means if one works, and its options."""

    def batches(self, cases: Sequence[Case]) -> list[list[Case]]:
        """The cases, in groups that one call can answer."""
        return [[case] for case in cases]

    def restart(self) -> None:  # noqa: B027
        """Make it forget the earlier cases, if that can be done."""

    def guarded(self, work: Callable[[], Outcome], otherwise: Outcome) -> Outcome:
        """The result of work that asks it, or `otherwise` if it hangs and cannot be timed out."""
        return work()

    def call(self, changes: Mapping[str, object]) -> str:
        """The whole call of the check, with these options changed, if it is a call in Python."""
        return ""


@dataclass(frozen=True)
class Observation:
    """A case that was asked, the batch it was in, the reply, and what is wrong with that."""

    case: Case
    batch: Sequence[Case]
    reply: Reply
    problem: str | None

    @property
    def declined(self) -> bool:
        return self.reply.answer is None and self.problem is None

    def counterexample(self, code: str) -> Counterexample:
        """The failure in the protocol's JSON."""
        case, problem = self.case, self.problem or ""
        right = case.operation.result.excerpt(case.solution)
        return Counterexample(case.m, case.input.to_json(), right, self.reply.raw, problem, code)


def observe(candidate: Candidate, batch: Sequence[Case]) -> list[Observation]:
    """Ask about a batch and judge the replies."""
    observed = []
    for case, reply in zip(batch, candidate.ask(batch), strict=True):
        if reply.answer is not None:
            problem = case.judge(reply.answer, candidate.tolerance)
        else:
            problem = None if reply.fault in ("unsupported", "limit") else reply.message
        observed.append(Observation(case, batch, reply, problem))
    return observed


class Stopwatch:
    """Elapsed time, less the time for which a busy machine kept this thread or `tasks` waiting.

    Linux keeps that count for each thread. Elsewhere this is plain elapsed time.
    """

    def __init__(self, tasks: Iterable[int | None] = ()) -> None:
        self._files = [f"/proc/{task}/schedstat" for task in ("thread-self", *tasks)]
        self._waited = [_waited(file) for file in self._files]
        self._started = time.monotonic()

    def _waits(self) -> list[float]:
        waits = zip(map(_waited, self._files), self._waited, strict=True)
        return [max(0, now - before) for now, before in waits]

    def seconds(self) -> float:
        """The time spent on the work. Waits that overlap make it too low."""
        elapsed = time.monotonic() - self._started
        return elapsed if elapsed < TIMER_NOISE else max(0, elapsed - sum(self._waits()))

    def is_past(self, seconds: float) -> bool:
        """Whether every task has had so long. However the waits overlap, this comes true."""
        elapsed = time.monotonic() - self._started
        return elapsed >= seconds and elapsed - max(self._waits()) >= seconds


def _waited(file: str) -> float:
    try:
        with open(file, "rb", buffering=0) as counts:
            return int(counts.read(200).split()[1]) / 1e9
    except (OSError, IndexError, ValueError):
        return 0.0
