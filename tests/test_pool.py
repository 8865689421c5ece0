import multiprocessing
import os
import signal
import sys

import pytest

from exactrank.pool import process_pool

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_ctrl_c_does_not_reach_a_worker_that_is_starting(capfd):
    with process_pool(1) as pool:
        mask = pool.submit(signal.pthread_sigmask, signal.SIG_BLOCK, [])
        for worker in multiprocessing.active_children():
            os.kill(worker.pid, signal.SIGINT)
        assert signal.SIGINT in mask.result()
    assert capfd.readouterr().err == ""


def test_ctrl_c_while_a_worker_starts_is_put_off_but_not_lost(monkeypatch):
    process, started = multiprocessing.get_context("spawn").Process, []
    start = process.start

    def interrupted(worker):
        signal.raise_signal(signal.SIGINT)
        started.append(start(worker))

    monkeypatch.setattr(process, "start", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), process_pool(1) as pool:
            pool.submit(int)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert len(started) == 1
