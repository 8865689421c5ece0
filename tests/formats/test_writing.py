import os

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
