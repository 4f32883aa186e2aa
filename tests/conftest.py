from pathlib import Path

import pytest
from hypothesis import settings as hypothesis

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real documents, which cannot be redistributed and so live beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"no real documents in {folder}")
    return folder
