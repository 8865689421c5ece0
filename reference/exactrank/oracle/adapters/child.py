"""A running program that is sent lines and answers with lines, however badly it behaves."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, cast

from exactrank.errors import InvalidInputError
from exactrank.oracle.engine.candidate import Fault, Stopwatch

MAX_REPLY_BYTES = 16 * 2**20
KEPT_ERROR_BYTES = 400
_POLL_SECONDS = 0.1
_CHUNK = 2**16


class ChildError(Exception):
    """The program cannot be talked to any more."""

    def __init__(self, message: str, fault: Fault = "crash") -> None:
        super().__init__(message)
        self.fault = fault


class Child:
    """Each pipe has a thread, so that no full or silent pipe blocks the check."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InvalidInputError(f"cannot run {command[0]}: {error.strerror}") from None
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._unread, self._errors, self._ended = bytearray(), b"", False
        self._threads = [
            _pump(self._write, self._process.stdin),
            _pump(self._read, self._process.stdout),
            _pump(self._read_errors, self._process.stderr),
        ]

    def _write(self, pipe: IO[bytes]) -> None:
        while (line := self._outgoing.get()) is not None:
            rest = memoryview(line)
            while rest:
                rest = rest[pipe.write(rest) :]

    def _read(self, pipe: IO[bytes]) -> None:
        chunk = b"start"
        while chunk and not self._ended:
            chunk = pipe.read(_CHUNK)
            self._incoming.put(chunk)

    def _read_errors(self, pipe: IO[bytes]) -> None:
        while not self._ended and (chunk := pipe.read(_CHUNK)):
            self._errors = (self._errors + chunk)[-KEPT_ERROR_BYTES:]

    def exchange(self, line: bytes, timeout: float) -> tuple[bytes, float]:
        """Send a line. Returns the next line that comes back, and the seconds that it took."""
        watch = Stopwatch([self._process.pid, *(t.native_id for t in self._threads[:2])])
        self._outgoing.put(line)
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > MAX_REPLY_BYTES:
                raise ChildError(
                    f"it floods its output: a line is past the limit of {MAX_REPLY_BYTES:,} bytes"
                )
            self._unread += self._next_chunk(watch, timeout)
        reply = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return reply, watch.seconds()

    def _next_chunk(self, watch: Stopwatch, timeout: float) -> bytes:
        while not watch.is_past(timeout):
            try:
                chunk = self._incoming.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if chunk:
                return chunk
            raise ChildError(self._how_it_ended())
        if self._process.poll() is not None:  # something that it started holds the pipe open
            raise ChildError(self._how_it_ended())
        raise ChildError(
            f"it hangs: no reply came within {timeout:g} s (--timeout). Does it end each reply "
            f"with a newline and flush it?{self._last_words()}",
            "hang",
        )

    def _how_it_ended(self) -> str:
        try:
            status = self._process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            return f"it closed its output without a reply.{self._last_words()}"
        self._threads[2].join(timeout=2)
        if status >= 0:
            return f"it exited with status {status} before it replied.{self._last_words()}"
        return (
            f"it crashed with signal {-status} ({signal.strsignal(-status)}).{self._last_words()}"
        )

    def _last_words(self) -> str:
        text = " ".join(self._errors.decode(errors="replace").split())
        return f" Its standard error ends: {text}" if text else ""

    def end(self, grace: float = 0) -> None:
        """Close its input, wait `grace` seconds, and kill what is left of it and its children."""
        self._outgoing.put(None)
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout=grace)
        finally:
            self._ended = True
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
            while not self._incoming.empty():  # make room, so that the reader's last put returns
                self._incoming.get_nowait()


def _pump(work: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> threading.Thread:
    def run() -> None:
        with suppress(OSError), cast("IO[bytes]", pipe) as opened:
            work(opened)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
