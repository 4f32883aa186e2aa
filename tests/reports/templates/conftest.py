import pytest

from tests.reports.templates.samples import HISTORY


@pytest.fixture
def history(owner, workers):
    task = owner.wait(owner.upload("/inspections/imports", {"past.csv": HISTORY.encode()}, "file"))
    assert task["status"] == "completed"


@pytest.fixture
def write(owner, workers):
    """Request a report, and give it once its task has ended."""

    def write(**request):
        task = owner.wait(owner.post("/reports", request))
        return owner.get(f"/reports/{task['id']}").json()

    return write


@pytest.fixture
def add_template(tmp_path, configure):
    def add(name, text):
        (tmp_path / f"{name}.toml").write_text(text, encoding="utf-8")
        configure(report_templates=tmp_path)

    return add
