"""These tests start their own PostgreSQL, whichever database the rest of the suite is on."""

import pytest

from tests.services.postgres import Postgres
from tests.services.s3 import ObjectStore


@pytest.fixture(scope="session")
def postgres(provide):
    with provide(Postgres, durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def store(provide):
    with provide(ObjectStore) as server:
        yield server
