"""A running program that is sent lines and answers with lines, however badly it behaves."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any, cast

from exactrank.errors import InvalidInputError
from exactrank.oracle.engine.candidate import Fault, Stopwatch, Value

MAX_REPLY_BYTES = 16 * 2**20
KEPT_ERROR_BYTES = 400


class ChildError(Exception):
    """The program cannot be talked to any more."""

    def __init__(self, message: str, fault: Fault = "crash") -> None:
        super().__init__(message)
        self.fault = fault


class Child(asyncio.SubprocessProtocol):
    """Its event loop has a thread of its own, since the caller's thread may be running another."""

    def __init__(self, command: Sequence[str]) -> None:
        self._loop, self._errors = asyncio.new_event_loop(), b""
        self._replies = asyncio.StreamReader(MAX_REPLY_BYTES, self._loop)
        self._exited, self._closed = self._loop.create_future(), self._loop.create_future()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._run(self._loop.subprocess_exec(lambda: self, *command, start_new_session=True))
        except OSError as error:
            self._stop_loop()
            raise InvalidInputError(f"cannot run {command[0]}: {error.strerror}") from None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._requests = cast(asyncio.WriteTransport, self._process.get_pipe_transport(0))
        self._replies.set_transport(cast(asyncio.Transport, self._process.get_pipe_transport(1)))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self._replies.feed_data(data)
        else:
            self._errors = (self._errors + data)[-KEPT_ERROR_BYTES:]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._replies.feed_eof()
        elif fd == 2:
            self._closed.set_result(None)

    def process_exited(self) -> None:
        self._exited.set_result(None)

    def exchange(self, line: bytes, timeout: float) -> tuple[bytes, float]:
        """Send a line. Returns the next line that comes back, and the seconds that it took."""
        return self._run(self._exchange(line, timeout))

    async def _exchange(self, line: bytes, timeout: float) -> tuple[bytes, float]:
        watch = Stopwatch([self._process.get_pid()])
        if not self._requests.is_closing():
            self._requests.write(line)
        while not watch.is_past(timeout):
            try:
                async with asyncio.timeout(0.1):
                    return (await self._replies.readuntil())[:-1], watch.seconds()
            except TimeoutError:
                continue
            except asyncio.LimitOverrunError:
                raise ChildError(
                    f"it floods its output: a line is past the limit of {MAX_REPLY_BYTES:,} bytes"
                ) from None
            except asyncio.IncompleteReadError:
                await asyncio.wait([self._exited, self._closed], timeout=5)
                raise self._failure("it closed its output without a reply.") from None
        raise self._failure(
            f"it hangs: no reply came within {timeout:g} s (--timeout). Does it end each reply "
            "with a newline and flush it?",
            "hang",
        )

    def _failure(self, if_running: str, fault: Fault = "crash") -> ChildError:
        errors = " ".join(self._errors.decode(errors="replace").split())
        errors = errors and f" Its standard error ends: {errors}"
        if (status := self._process.get_returncode()) is None:
            return ChildError(if_running + errors, fault)
        if status >= 0:
            return ChildError(f"it exited with status {status} before it replied.{errors}")
        return ChildError(
            f"it crashed with signal {-status} ({signal.strsignal(-status)}).{errors}"
        )

    def end(self, grace: float = 0) -> None:
        """Close its input, wait `grace` seconds, and kill what is left of it and its children."""
        try:
            self._loop.call_soon_threadsafe(self._requests.close)
            self._run(asyncio.wait([self._exited], timeout=grace))
        finally:
            self._run(self._kill())
            self._stop_loop()

    async def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.get_pid(), signal.SIGKILL)
        await asyncio.wait([self._exited], timeout=5)
        self._process.close()
        await self._closed

    def _run(self, work: Coroutine[Any, Any, Value]) -> Value:
        outcome = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return outcome.result()
        finally:
            outcome.cancel()  # after Ctrl-C

    def _stop_loop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
