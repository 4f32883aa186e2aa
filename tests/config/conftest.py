import pytest

from tests.config.site import Site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture
def user(site):
    with site.newcomer() as client:
        yield client
