import pytest

from ocr.recognition.paddle import PaddleEngine


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def paddle(model_cache):
    return PaddleEngine(models="", cache=model_cache, cores=2)
