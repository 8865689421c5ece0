"""A pool of processes that ends cleanly on an error, on Ctrl-C, and when its parent is killed."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, ParamSpec, TypeVar

from exactrank.errors import ExactrankError, require_within

MAX_JOBS = 61 if sys.platform == "win32" else 1024  # Windows waits on at most 63 handles

P = ParamSpec("P")
T = TypeVar("T")


class _Pool(ProcessPoolExecutor):
    def map(self, fn: Callable[..., Any], *iterables: Iterable[Any], **_: Any) -> Iterator[Any]:
        """The usual `map` cancels waiting tasks at Ctrl-C, for which Python 3.11 prints a traceback
        once the workers are ended.
        """
        futures = [self.submit(fn, *task) for task in zip(*iterables, strict=True)]
        return (future.result() for future in futures)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """This may start a worker, in which Ctrl-C would print a traceback while it starts."""
        with _ctrl_c_deferred():
            return super().submit(fn, *args, **kwargs)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Put off Ctrl-C until the block ends. A process that starts in it never gets the signal."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def process_pool(jobs: int, prepare: Callable[[], object] | None = None) -> Iterator[Executor]:
    """An executor of `jobs` processes, each of which first calls `prepare`."""
    require_within(jobs, MAX_JOBS, "jobs")
    context = multiprocessing.get_context("spawn")
    worker_end, parent_end = context.Pipe(duplex=False)
    pool = _Pool(jobs, context, _start_worker, (prepare, worker_end))
    with worker_end, parent_end, pool, _one_thread_each():
        try:
            yield pool
        except BaseException as error:
            parent_end.close()
            if isinstance(error, BrokenProcessPool):
                raise ExactrankError("a worker process died, perhaps for lack of memory") from error
            raise


def _start_worker(prepare: Callable[[], object] | None, worker_end: Any) -> None:
    """Start a worker that leaves Ctrl-C to its parent, and ends when the parent closes the pipe."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            worker_end.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if prepare:
        prepare()
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Keep new processes from each starting a linear-algebra thread for every core."""
    unset = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"} - set(os.environ)
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]
