"""Most tests here run only with `pytest -m lean`. They share one build in the user's cache."""

from pathlib import Path

import pytest

from exactrank_proofs import lean
from tests.lean.resume import resuming


@pytest.fixture(scope="session")
def built():
    """Lake's folder after a whole build. Without Lean this fails, as these tests were asked for."""
    import fcntl

    kept = lean.cache_folder().with_name("lean-tests")
    kept.mkdir(parents=True, exist_ok=True)
    with open(kept.with_suffix(".lock"), "w") as lock, lean.workspace() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / ".lake").symlink_to(kept)
        lean.build(folder)
    return kept


@pytest.fixture(scope="session")
def program(built):
    """The path of `check` or `serve`."""

    def path(name):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(lean, "workspace", resuming(built))
            return lean.program(name)

    return path


@pytest.fixture
def resume(built, tmp_path, monkeypatch):
    """Let each build start from a copy of the finished one, and keep programs in an empty cache."""
    monkeypatch.setattr(lean, "workspace", resuming(built))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def plant(resume, monkeypatch):
    """Change one file of the Lean sources."""

    def change(name, edit):
        sources = lean.sources()
        file = Path(name)
        text = sources.get(file, b"").decode()
        assert edit(text) != text
        monkeypatch.setattr(lean, "sources", lambda: sources | {file: edit(text).encode()})

    return change
