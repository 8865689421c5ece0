"""These tests run only with `pytest -m lean`. They share the build in the user's cache folder."""

import shutil
from pathlib import Path

import pytest

from exactrank_proofs import lean


@pytest.fixture(scope="session")
def built():
    """The folder of a whole build. Without Lean this fails, since these tests were asked for."""
    lean.prove()
    return lean.cache_folder()


@pytest.fixture
def plant(built, tmp_path, monkeypatch):
    """Change one file of the sources. They are then built in a copy of the finished build."""

    def change(name, edit):
        sources = lean.sources()
        file = Path(name)
        text = sources.get(file, b"").decode()
        assert edit(text) != text
        monkeypatch.setattr(lean, "sources", lambda: sources | {file: edit(text).encode()})
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        shutil.copytree(built, lean.cache_folder())

    return change
