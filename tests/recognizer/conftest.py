import re

import pytest

import crfner


@pytest.fixture(scope="session")
def notes():
    return crfner.read("sample")


@pytest.fixture(scope="session")
def held_out():
    return crfner.read("sample:test")


@pytest.fixture(scope="session")
def paper_model(notes):
    return crfner.train(notes, "paper")


@pytest.fixture(params=["model", "paper_model"])
def any_model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def labelled():
    def document(marked):
        """A Document from `患者[[胸|部位]痛|症状]`."""
        text, opened, entities = "", [], []
        for token in re.findall(r"(?s)\|[^\]]*\]|.", marked):
            if token == "[":
                opened.append(len(text))
            elif token.startswith("|"):
                start = opened.pop()
                entities.append(crfner.Entity(start, len(text), token[1:-1], text[start:]))
            else:
                text += token
        return crfner.Document("", text, entities)

    return document
