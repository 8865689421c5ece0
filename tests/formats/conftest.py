import pytest

from exactrank.formats import read_ballots, read_dataset
from tests.formats.files import saved


@pytest.fixture
def dataset(tmp_path):
    """Read this text or these bytes as a data set."""

    def read(content, name="data.csv", **options):
        return read_dataset(saved(tmp_path, content, name), **options)

    return read


@pytest.fixture
def ballots(tmp_path):
    """Read this text or these bytes as ballots."""

    def read(content, name="ballots.csv", **options):
        return read_ballots(saved(tmp_path, content, name), **options)

    return read
