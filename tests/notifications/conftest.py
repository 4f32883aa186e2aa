import pytest

from tests.tasks.conftest import hand, script

__all__ = ["browser", "hand", "script"]


@pytest.fixture
def browser(owner, client):
    """The owner, signed in to the pages."""
    client.force_login(owner.user)
    client.defaults["HTTP_ACCEPT"] = "text/html"
    return client
