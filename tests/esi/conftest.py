from pathlib import Path

import pytest

from exolab_esi import rank
from exolab_esi.tasks.example import write_example


@pytest.fixture
def ranked():
    def rank_text(text, model=None):
        Path("planets.csv").write_bytes(text.encode())
        return rank("planets.csv", model).set_index("name")

    return rank_text


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    return write_example(tmp_path_factory.mktemp("example"), 1400)


@pytest.fixture
def catalogues(real_data):
    return real_data / "catalogues"
