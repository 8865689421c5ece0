"""Scoring folds on a Dask cluster. This is the only module that imports Dask."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress

from distributed import Client, KilledWorker, Worker, WorkerPlugin

from exactrank import __version__
from exactrank.errors import ExactrankError, InvalidInputError
from exactrank.learn.validation.experiment import WORKER_DATA, Data, store_in_worker

SECONDS_TO_CONNECT = 10


class DataPlugin(WorkerPlugin):
    """The data sets of a run. The scheduler gives them to each worker once, also to a new one."""

    def __init__(self, run: str, data: Sequence[Data]) -> None:
        self.run, self.data, self.version = run, data, __version__

    def setup(self, worker: Worker) -> None:
        if self.version != __version__:
            raise InvalidInputError(f"a worker has exactrank {__version__}, not {self.version}")
        store_in_worker(self.run, self.data)

    def teardown(self, worker: Worker) -> None:
        # Workers that share a process share WORKER_DATA, so one that leaves takes nothing with it.
        if worker.status.name not in ("closing", "closing_gracefully", "closed"):
            WORKER_DATA.pop(self.run, None)


@contextmanager
def cluster(address: str, run: str, data: Sequence[Data]) -> Iterator[Executor]:
    """The cluster at `address` as an executor. Dask repeats the tasks of a worker that dies."""
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            _register(client, DataPlugin(run, data))
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError) as error:
            raise ExactrankError(f"the Dask cluster gave up on a task: {error!r}") from error
        finally:
            with suppress(Exception):  # the scheduler may be gone, and that error says more
                client.unregister_worker_plugin(run)


def _register(client: Client, plugin: DataPlugin) -> None:
    try:
        client.register_plugin(plugin, name=plugin.run)
    except Exception as error:  # Dask passes on some errors of other machines as bare text
        cause = str(error).strip().partition("\n")[0]
        raise InvalidInputError(
            f"the Dask scheduler and every worker need exactrank {__version__} installed: {cause}"
        ) from error
    if not client.nthreads():
        warnings.warn("the Dask cluster has no workers yet; waiting for one", stacklevel=1)
