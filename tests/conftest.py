"""Settings and fixtures for every test."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, so a thread pool in each would only get in the way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Nothing here may depend on the clock: hence no deadline, and no check on the speed of generators.
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=50,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


NO_DATA = "needs real data or reference figures in ../shared (or $EXACTRANK_SHARED)"
NOT_FETCHED = re.compile(r"^expected\b|\b(letter|abalone)\.arff$|\bpublished\.csv$")


class SharedPath(type(Path())):
    def __truediv__(self, name):
        if NOT_FETCHED.search(str(name)) and not (Path(self) / name).exists():
            pytest.skip(NO_DATA)
        return super().__truediv__(name)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference figures, which is not part of the repository.

    Without it a test is skipped, and so is one that asks for what `tests.tools.fetch_data` lacks.
    """
    folder = Path(os.environ.get("EXACTRANK_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(NO_DATA)
    return SharedPath(folder)


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_DATA in str(report.longrepr) for report in skipped):
        terminalreporter.write_line(
            f"{count} tests were skipped for lack of data: python -m tests.tools.fetch_data"
        )


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run `exactrank ...` in this process."""
    from exactrank.cli.main import main

    def run(*words):
        status = main([str(word) for word in words])
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def capped(tmp_path):
    """Run Python code, or `exactrank` with a list of arguments, under a cap on memory and CPU time.

    The caps are far above what a prompt refusal needs; they turn a runaway into a failed test.
    """
    resource = pytest.importorskip("resource", reason="needs POSIX resource limits")

    def run(what, *, stdin="", megabytes=1500, cpu_seconds=20):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

        words = ["-c", what] if isinstance(what, str) else ["-m", "exactrank", *map(str, what)]
        child = subprocess.run(
            [sys.executable, *words],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            preexec_fn=cap,
            timeout=600,
            check=False,
        )
        return Finished(child.returncode, child.stdout, child.stderr)

    return run
