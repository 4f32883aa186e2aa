import pytest

from ocr.fields.catalogue import load


@pytest.fixture(scope="session")
def types():
    return load()
