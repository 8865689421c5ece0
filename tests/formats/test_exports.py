import pytest

from exactrank import formats


def test_each_public_name_loads_and_no_other():
    assert [getattr(formats, name).__name__ for name in formats.__all__] == formats.__all__
    assert set(formats.__all__) <= set(dir(formats))
    with pytest.raises(AttributeError, match="read_everything"):
        formats.read_everything  # noqa: B018


def test_exact_numbers_load_without_numpy(capped):
    finished = capped("import sys, exactrank.formats.numbers; print('numpy' in sys.modules)")
    assert finished.out == "False\n"
