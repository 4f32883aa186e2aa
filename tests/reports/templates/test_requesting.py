import json

import pytest
from django.core.management import CommandError, call_command

from reports.models import Report
from tasks import bus
from tasks.events import HousekeepingDue
from tests.reports.templates.samples import SAMPLE, shown, with_item

NO_SUCH_TASK = "00000000-0000-0000-0000-000000000000"


@pytest.mark.parametrize(
    ("request_body", "named"),
    [
        ({}, "enterprise_name, food_name, items"),
        ({"input": SAMPLE | {"food_name": " \u3000"}}, "food_name"),
        ({"input": SAMPLE | {"food_name": "酥" * 201}}, "input.food_name"),
        ({"input": SAMPLE | {"items": []}}, "items"),
        ({"input": SAMPLE | {"items": "铅"}}, "input.items"),
        ({"input": SAMPLE | {"items": SAMPLE["items"] * 51}}, "items"),
        ({"input": SAMPLE | {"company": "x"}}, "input.company"),
        ({"input": with_item("铅", None, "≤1")}, "input.items.0.result"),
        ({"input": with_item(" ", "2", "≤1")}, "input.items.0.name"),
        ({"input": SAMPLE, "language": "fr"}, "language"),
        ({"input": SAMPLE, "template": "../help-report"}, "template"),
        ({"template": "digest"}, "batch_id"),
    ],
)
def test_bad_input_is_refused_and_its_field_named(owner, request_body, named):
    response = owner.post("/reports", request_body)

    assert response.status_code == 422
    assert named in response.json()["detail"]
    assert not Report.objects.exists()


def test_characters_that_no_database_or_file_can_hold_are_not_stored(owner):
    owner.post("/reports", {"input": SAMPLE | {"food_name": "花生\0酥\x0b"}})

    assert Report.objects.get().input["food_name"] == "花生 酥"


def test_a_repeated_request_gives_the_same_report(owner):
    first, second = (
        owner.post("/reports", {"input": SAMPLE}, headers={"Idempotency-Key": "k"}) for _ in "ab"
    )

    assert first.json()["id"] == second.json()["id"] == str(Report.objects.get().pk)


def test_only_its_owner_finds_a_report(write, stranger):
    report_id = write(input=SAMPLE)["task"]["id"]

    assert stranger.get(f"/reports/{report_id}").status_code == 404
    assert stranger.get(f"/reports/{report_id}/export", format="pdf").status_code == 404


def test_the_batch_must_be_the_owners_batch(owner, stranger):
    batch = stranger.upload("/ocr/batches", {"a.txt": b"Some text."}).json()["id"]
    report = owner.post("/reports", {"input": SAMPLE}).json()["id"]

    for batch_id in (batch, report, NO_SUCH_TASK):
        assert owner.post("/reports", {"batch_id": batch_id}).status_code == 404


def test_deleting_the_task_erases_the_input(owner):
    task_id = owner.post("/reports", {"input": SAMPLE}).json()["id"]

    owner.delete(f"/tasks/{task_id}")

    assert not Report.objects.exists()


def test_housekeeping_erases_what_a_crash_left(owner):
    kept = owner.post("/reports", {"input": SAMPLE}).json()["id"]
    Report.objects.create(task_id=NO_SUCH_TASK, owner=owner.user, input=SAMPLE)

    bus.publish(HousekeepingDue())

    assert str(Report.objects.get().pk) == kept


def test_staff_read_and_delete_their_own_reports_in_admin(write, owner, stranger, client):
    report_id = write(input=SAMPLE)["task"]["id"]
    page = f"/admin/reports/report/{report_id}"
    for caller, sees_it in ((stranger, False), (owner, True)):
        caller.user.is_staff = True
        caller.user.save()
        client.force_login(caller.user, "django.contrib.auth.backends.ModelBackend")
        assert ("花生酥" in client.get("/admin/reports/report/").text) is sees_it
        assert ("整改建议" in client.get(f"{page}/change/").text) is sees_it

    client.post(f"{page}/delete/", {"post": "yes"})

    assert owner.get(f"/tasks/{report_id}").status_code == 404


@pytest.fixture
def command(owner, tmp_path, capsys):
    def run(content, *arguments):
        (path := tmp_path / "input.json").write_bytes(content)
        call_command("report", path, "--user", "owner", *arguments)
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_prints_markdown(command, encoding):
    printed = command(json.dumps(SAMPLE, ensure_ascii=False).encode(encoding))

    assert printed.startswith("# 食品抽检不合格帮扶报告\n\n示例食品有限公司")


def test_the_command_takes_a_whole_request_and_writes_the_format_of_the_suffix(command, tmp_path):
    request = {"template": "help-report", "input": SAMPLE, "language": "en"}

    command(json.dumps(request).encode(), "--output", tmp_path / "report.docx")

    assert "Correctivesuggestions" in shown((tmp_path / "report.docx").read_bytes(), "docx")


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (b'{"food_name": }', (), "is not JSON"),
        (b"[]", (), "one JSON object"),
        ('{"food_name": "花生酥"}'.encode("gbk"), (), "not in UTF-8"),
        (b'{"food_name": "x"}', (), "enterprise_name"),
        (b"{}", ("--output", "report.doc"), "--format"),
    ],
)
def test_the_command_names_the_cause_before_it_starts_a_task(command, content, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command(content, *arguments)

    assert not Report.objects.exists()
