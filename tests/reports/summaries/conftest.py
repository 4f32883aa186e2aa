import pytest


@pytest.fixture
def summarize(owner, workers):
    """Submit over REST, and give the summary's JSON once its task has ended."""

    def summarize(**request):
        task = owner.wait(owner.post("/summaries", request))
        return owner.get(f"/summaries/{task['id']}").json()

    return summarize
