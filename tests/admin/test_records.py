"""Batches, history, reports and deliveries."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from notifications.models import Call, Delivery
from ocr.models import Document
from tests.callers import Caller
from tests.reports.templates.samples import SAMPLE

SECRETS = ("hunter2", "signed-query", "hook-path")
LISTS = {  # and the queries that each may take
    "ocr/batch": 4,
    "ocr/document": 4,
    "reports/report": 4,
    "notifications/webhook": 4,
    "notifications/delivery": 5,
    "tasks/task": 6,
}


@pytest.fixture
def fill(configure):
    """One row for each list. No worker runs, so no address is called."""
    configure(fetch_allow_hosts="127.0.0.1")

    def add(caller):
        hook = caller.post("/webhooks", {"url": "http://127.0.0.1/hook-path"}).json()["id"]
        url = "http://me:hunter2@127.0.0.1/scan.png?signed-query"
        batch = caller.post("/ocr/batches", {"urls": [url]}).json()["id"]
        report = caller.post("/reports", {"template": "help-report", "input": SAMPLE}).json()["id"]
        caller.post(f"/tasks/{report}/cancel")
        delivery = Delivery.objects.get(webhook=hook)
        Call.objects.create(delivery=delivery, at=delivery.created_at, seconds=1, http_status=204)
        return {"ocr/batch": batch, "reports/report": report, "notifications/delivery": delivery.id}

    return add


def test_each_links_to_its_task_and_back(operator, owner, fill):
    for place, task in fill(owner).items():
        task_page, own_page = f"/admin/tasks/task/{task}/change/", f"/admin/{place}/{task}/change/"
        assert task_page in operator.get(f"/admin/{place}/").text
        assert task_page in operator.get(own_page).text
        assert own_page in operator.get(task_page).text
    document = Document.objects.get()
    history = operator.get("/admin/ocr/document/", {"batch": document.batch_id})
    assert f"/admin/tasks/task/{document.batch_id}/change/" in history.text


def test_no_page_shows_a_credential_or_takes_an_edit(operator, owner, fill):
    fill(owner)
    for place in LISTS:
        page = operator.get(f"/admin/{place}/")
        for row in page.context["cl"].result_list:
            own_page = f"/admin/{place}/{row.pk}/change/"
            shown = page.text + operator.get(own_page).text
            assert not [secret for secret in SECRETS if secret in shown], own_page
            assert operator.post(own_page).status_code == 403
    assert operator.get("/admin/notifications/webhook/", {"url__contains": "h"}).status_code == 400


def test_other_staff_see_no_rows_of_others(staff, stranger, fill):
    fill(stranger)
    for place in LISTS:
        page = staff.get(f"/admin/{place}/")
        assert page.status_code == 403 or not page.context["cl"].result_list


def test_lists_take_a_fixed_number_of_queries(operator, fill):
    for number in range(3):
        fill(Caller(f"user-{number}"))
    taken = {}
    for place in LISTS:
        with CaptureQueriesContext(connection) as queries:
            assert len(operator.get(f"/admin/{place}/").context["cl"].result_list) >= 3
        taken[place] = len(queries)
    assert taken == LISTS
