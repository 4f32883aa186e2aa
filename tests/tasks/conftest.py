import pytest

from tasks import dispatch
from tests.tasks import toys


@pytest.fixture
def script(monkeypatch):
    monkeypatch.setattr(toys, "script", toys.Script())
    return toys.script


@pytest.fixture
def hand(transactional_db, script, configure):
    configure(retry_delays=(0, 0, 0))
    return toys.Hand()


@pytest.fixture
def listen():
    """Connect a listener for one test."""
    connected = []

    def connect(kind, listener):
        connected.append((kind, dispatch.listens(kind)(listener)))

    yield connect
    for kind, listener in connected:
        dispatch.disconnect(kind, listener)
