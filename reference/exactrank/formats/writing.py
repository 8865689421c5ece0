"""Writing files so that a reader sees the old content or the new, and no input is lost."""

import os
import signal
import sys
import uuid
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from exactrank.errors import InvalidInputError
from exactrank.formats.reading import STANDARD_INPUT


def check_output(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse an output path that is a folder or one of the inputs. Call it before long work."""
    target = Path(path)
    if target.is_dir():
        raise InvalidInputError(f"{path} is a folder; give the name of a file to write")
    files = (Path("/dev/stdin" if file == STANDARD_INPUT else file) for file in inputs)
    if target.is_file() and any(file.exists() and target.samefile(file) for file in files):
        raise InvalidInputError(f"{path} is an input file, and is not overwritten")


def holds_a_file(path: str | Path) -> bool:
    """Whether writing would replace a file, and not make one or add to a stream."""
    return Path(path).is_file() and _descriptor(Path(path)) is None


def write_file(path: str | Path, content: str | bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Write atomically, text as UTF-8, making the folder if it is missing.

    A file that is replaced keeps its mode. An open stream, a pipe or a device is added to.
    """
    check_output(path, inputs)
    target, data = Path(path), content.encode() if isinstance(content, str) else content
    descriptor = _descriptor(target)
    try:
        if descriptor is None and (target.is_file() or not target.exists()):
            _replace(target.resolve(), data)
            return
        sys.stdout.flush()
        with open(target if descriptor is None else os.dup(descriptor), "wb") as stream:
            stream.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from error


def _descriptor(path: Path) -> int | None:
    """The open stream that a path such as `/dev/stdout` or `/dev/fd/3` stands for."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name) if path.exists() else None
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _replace(target: Path, data: bytes) -> None:
    """Write a hidden draft and rename it. It is removed even if a signal ends the process."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")

    def end(number: int, _: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    ending = [x for x in signal.Signals if x.name in ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")]
    with ExitStack() as at_the_end:
        for number in (x for x in ending if signal.getsignal(x) == signal.SIG_DFL):
            with suppress(ValueError):  # only the main thread can handle a signal
                at_the_end.callback(signal.signal, number, signal.signal(number, end))
        at_the_end.callback(draft.unlink, missing_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
