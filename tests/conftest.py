import os
import shutil
import sys
import textwrap
import uuid
from pathlib import Path

import bson
import pytest

from exolab.database.connection import open_database
from exolab.database.private import PrivateServer

LAB = Path(__file__).with_name("lab")
sys.path.insert(0, str(LAB))


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that no worker idles while it ends."""
    items.sort(key=lambda item: "whole_paper" not in item.name)


@pytest.fixture(autouse=True)
def _away_from_the_users_data(tmp_path, monkeypatch):
    monkeypatch.setenv("EXOLAB_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("EXOLAB_MONGO_URI", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(LAB))
    monkeypatch.chdir(tmp_path)
    yield
    if (tmp_path / "home" / "mongodb").exists():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("EXOLAB_HOME", str(tmp_path / "home"))
            PrivateServer().stop()


def _server_in(home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EXOLAB_HOME", str(home))
        server = PrivateServer()
    server.start()
    return server


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = _server_in(tmp_path_factory.mktemp("server"))
    yield server
    server.stop()
    shutil.rmtree(server.folder)


@pytest.fixture
def new_database(shared_server, monkeypatch):
    """Each call points exolab at an empty database on a real mongod."""
    made = []

    def switch():
        monkeypatch.setenv("EXOLAB_MONGO_URI", f"{shared_server.uri}_{uuid.uuid4().hex[:8]}")
        made.append(open_database())
        return made[-1]

    yield switch
    for database in made:
        database.mongo.client.drop_database(database.mongo)


@pytest.fixture
def database(new_database):
    return new_database()


@pytest.fixture
def all_stored(database):
    """Gives every byte in the database."""

    def read():
        collections = (database.mongo[name] for name in database.mongo.list_collection_names())
        return b"".join(bson.encode(one) for collection in collections for one in collection.find())

    return read


@pytest.fixture
def script(tmp_path):
    """Gives the options with which `probe` executes some code, which has `log` and `options`."""

    def options_for(code):
        (tmp_path / "script.py").write_text(textwrap.dedent(code))
        return {"act": "script", "label": str(tmp_path / "script.py"), "points": 0}

    return options_for


@pytest.fixture
def own_server(tmp_path, monkeypatch):
    """A server that a test may stop, and that exolab cannot start again by itself."""
    server = _server_in(tmp_path / "server")
    monkeypatch.setenv("EXOLAB_MONGO_URI", f"{server.uri}?serverSelectionTimeoutMS=500")
    yield server
    server.stop()


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("EXOLAB_TEST_DATA")
    if not folder:
        pytest.skip("EXOLAB_TEST_DATA does not name the folder of real light curves and catalogues")
    return Path(__file__).parents[1] / folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("neither Chromium nor Chrome is on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()
