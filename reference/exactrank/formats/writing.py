"""Writing files so that a reader sees the old content or the new, and no input is lost."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from exactrank.errors import InvalidInputError


def check_output(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse an output path that is a folder or one of the inputs. Call it before long work."""
    target = Path(path)
    if target.is_dir():
        raise InvalidInputError(f"{path} is a folder; give the name of a file to write")
    if target.exists() and any(Path(file).exists() and target.samefile(file) for file in inputs):
        raise InvalidInputError(f"{path} is an input file, and is not overwritten")


def write_file(path: str | Path, content: str | bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Write atomically, text as UTF-8, making the folder if it is missing."""
    check_output(path, inputs)
    data = content.encode() if isinstance(content, str) else content
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be replaced
        Path(path).write_bytes(data)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from error
