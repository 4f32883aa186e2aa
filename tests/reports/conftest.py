import pytest

from tests.provider import Provider


@pytest.fixture
def provider(settings):
    """A scripted endpoint, set up as the model."""
    with Provider() as provider:
        provider.configure(settings)
        yield provider
