import os
import signal
import subprocess
import sys

import pytest

from exactrank import InvalidInputError
from exactrank.formats.writing import write_file


def test_a_file_is_replaced_whole_and_its_folder_made(tmp_path):
    target = tmp_path / "new" / "out.txt"
    write_file(target, b"a longer first version")
    write_file(target, "λ")
    assert target.read_bytes() == "λ".encode()
    assert list(target.parent.iterdir()) == [target]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    target = tmp_path / "out.txt"
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_file(target, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_process_and_leaves_no_draft(tmp_path, name):
    (target := tmp_path / "out.txt").write_text("old")
    code = f"""from exactrank.formats.writing import *
signal.signal(signal.{name}, signal.SIG_DFL)
os.fsync = lambda _: signal.raise_signal(signal.{name})
write_file(sys.argv[1], 'new')"""
    ended = subprocess.run([sys.executable, "-c", code, target], check=False)
    assert ended.returncode == -getattr(signal, name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_signals_are_handled_as_before_once_the_file_is_written(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    write_file(tmp_path / "out.txt", "new")
    assert signal.getsignal(signal.SIGTERM) == before


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    data, alias = tmp_path / "data.csv", tmp_path / "alias.csv"
    data.write_text("precious")
    alias.symlink_to(data)
    with pytest.raises(InvalidInputError, match="is an input file"):
        write_file(alias, "result", inputs=[data])
    assert data.read_text() == "precious"


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidInputError, match="is a folder"):
        write_file(tmp_path, "result")
    with pytest.raises(InvalidInputError, match=r"cannot write .*file/out"):
        write_file(tmp_path / "file" / "out", "result")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
@pytest.mark.parametrize("mode", [0o600, 0o754])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    (target := tmp_path / "out.txt").touch()
    target.chmod(mode)
    write_file(target, "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", mode)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdout")
@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/{}", "log.txt"])
def test_an_open_stream_is_added_to(tmp_path, path):
    (log := tmp_path / "log.txt").write_text("old\n")
    code = "from exactrank.formats.writing import *; print(1); write_file(sys.argv[1], '2')"
    with log.open("a") as out:
        command = [sys.executable, "-c", code, path.format(out.fileno())]
        subprocess.run(command, stdout=out, pass_fds=[out.fileno()], cwd=tmp_path, check=True)
    assert log.read_text() == "old\n1\n2"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_device_is_named():
    with pytest.raises(InvalidInputError, match="cannot write /dev/full: No space left"):
        write_file("/dev/full", "result")
