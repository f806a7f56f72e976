import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from crfner.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.browser_fixtures"]

REAL_DATA = os.environ.get("CRFNER_DATA")


def pytest_itemcollected(item):
    if "real_data" in getattr(item, "fixturenames", ()):
        item.add_marker("real_data")


@pytest.fixture(scope="session", autouse=True)
def bare_installation(tmp_path_factory):
    """No test sees the user's data folder unless it asks for `real_data`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CRFNER_DATA", str(tmp_path_factory.mktemp("no-data")))
        yield


@pytest.fixture
def real_data(monkeypatch):
    if not REAL_DATA:
        pytest.skip("needs the public corpora: set CRFNER_DATA")
    monkeypatch.setenv("CRFNER_DATA", REAL_DATA)
    return Path(REAL_DATA).resolve()


@pytest.fixture
def run():
    """Run the command in this process; an uncaught exception fails the test."""

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return invoke


@pytest.fixture(scope="session")
def model_path(bare_installation, tmp_path_factory):
    """The default preset, trained on `sample`."""
    import crfner

    path = tmp_path_factory.mktemp("model") / "sample.crfner"
    crfner.train(crfner.read("sample")).save(path)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    import crfner

    return crfner.load(model_path)
