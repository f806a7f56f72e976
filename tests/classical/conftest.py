import pytest

import crfner


@pytest.fixture(scope="session")
def tcm_path(bare_installation, tmp_path_factory):
    path = tmp_path_factory.mktemp("tcm") / "cases.crfner"
    crfner.train(crfner.read("tcm_sample"), "tcm").save(path)
    return path


@pytest.fixture(scope="session")
def tcm(tcm_path):
    return crfner.load(tcm_path)


@pytest.fixture(scope="session")
def cases():
    return [document.text for document in crfner.read("tcm_sample:test")]
