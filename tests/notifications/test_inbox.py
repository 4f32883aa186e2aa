import re

import pytest
from django.db import connection
from django.template import Context, Template
from django.test import RequestFactory

from notifications import inbox, views
from notifications.middleware import note_cursor
from tests.tasks.toys import final, submit


def end(owner, hand, count):
    tasks = [str(submit(owner, "task")) for _ in range(count)]
    hand.run()
    return tasks


def badge(browser):
    return re.search(r'id="unread"[^>]*>([^<]*)', browser.get("/account/webhooks/").text)[1]


def test_it_keeps_the_endings_of_the_owners_tasks_newest_first(owner, stranger, hand):
    tasks = end(owner, hand, 3)
    end(stranger, hand, 1)
    submit(owner, "unfinished")

    first = owner.get("/inbox", limit=2).json()
    rest = owner.get("/inbox", after=first["next"]).json()

    assert [event["task_id"] for event in first["items"] + rest["items"]] == tasks[::-1]
    assert (first["unread"], rest["next"]) == (3, None)


def test_the_read_mark_moves_neither_back_nor_ahead_of_the_log(owner, hand):
    end(owner, hand, 2)
    older = owner.get("/inbox").json()["items"][1]["cursor"]
    for through, unread in ((older, 1), (0, 1), (10**9, 0)):
        assert owner.post("/inbox/read", {"through": through}).status_code == 204
        assert owner.get("/inbox").json()["unread"] == unread
    end(owner, hand, 1)
    assert owner.get("/inbox").json()["unread"] == 1


def test_a_deleted_task_leaves_it(owner, hand):
    kept, deleted = end(owner, hand, 2)
    owner.delete(f"/tasks/{deleted}")
    found = owner.get("/inbox").json()
    assert ([event["task_id"] for event in found["items"]], found["unread"]) == ([kept], 1)


def test_counting_stops_at_a_limit(owner, hand, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_COUNTED", 2)
    end(owner, hand, 3)
    assert owner.get("/inbox").json()["unread"] == 2


def test_the_page_marks_what_is_new_and_then_counts_it_as_read(
    owner, browser, hand, script, monkeypatch
):
    monkeypatch.setattr(views, "PAGE", 2)
    script.set("task", None, None, final())
    end(owner, hand, 3)
    assert badge(browser) == "3"

    page = browser.get("/inbox/").text
    older = browser.get("/inbox/" + re.search(r'href="(\?[^"]*)', page)[1].replace("&amp;", "&"))

    assert "It is broken. It will not be retried automatically." in page
    assert (page.count(">New<"), older.text.count(">New<")) == (2, 1)
    assert badge(browser) == "0"
    assert ">New<" not in browser.get("/inbox/").text


def test_a_page_follows_from_before_its_view_ran(owner, hand, settings):
    def view(request):
        end(owner, hand, 1)
        context = Context()
        context.request = request
        return Template("{% load live %}{% log_cursor %}").render(context)

    request = RequestFactory().get("/", headers={"Accept": "text/html"})
    request.user = owner.user
    assert note_cursor(view)(request) == "0"
    assert "notifications.middleware.note_cursor" in settings.MIDDLEWARE


def test_counting_reads_only_the_endings(owner):
    """Every page counts, and one long PDF leaves thousands of other events."""
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL plans by statistics, which an empty table lacks")
    plans = []

    def explain(execute, sql, values, *rest):
        plans.extend(
            connection.connection.execute(f"EXPLAIN QUERY PLAN {sql}".replace("%s", "?"), values)
        )
        return execute(sql, values, *rest)

    with connection.execute_wrapper(explain):
        inbox.unread(owner.id)
    assert "log_endings" in str(plans)
