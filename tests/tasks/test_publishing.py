import dataclasses
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.apps import apps
from django.db import connection, transaction

from tasks import bus
from tasks.events import (
    AlreadyRequested,
    Event,
    Idempotency,
    Problem,
    TaskAccepted,
    TaskEvent,
    TaskRequested,
)
from tasks.models import Task
from tests.tasks.toys import Toy, branch, fan, state, story, submit


def test_listeners_hear_only_after_the_commit(owner, listen):
    heard = []
    listen(TaskAccepted, heard.append)
    with transaction.atomic():
        task_id = submit(owner, "a")
        assert heard == []
    assert [(event.task_id, event.cursor) for event in heard] == [(task_id, 1)]


def test_a_request_that_is_rolled_back_starts_nothing(owner, listen, hand, script):
    heard = []
    listen(Event, heard.append)
    with suppress(ZeroDivisionError), transaction.atomic():
        submit(owner, "a")
        raise ZeroDivisionError
    hand.run()
    assert (heard, script.order, story(owner), Task.objects.count()) == ([], [], [], 0)


def test_a_failing_listener_stops_no_other(owner, listen, caplog):
    heard = []
    for kind in (TaskAccepted, TaskEvent, TaskRequested):
        listen(kind, lambda event: 1 / 0)
        listen(kind, heard.append)
    submit(owner, "a")
    assert len(heard) == 3
    assert caplog.text.count("A listener to") == 3


def test_events_are_frozen():
    request = TaskRequested(owner_id=1, kind="toy", title="", plan=Toy(name="a"))
    with pytest.raises(dataclasses.FrozenInstanceError):
        request.owner_id = 2


def test_each_owner_has_cursors_of_their_own(owner, stranger, hand):
    for caller in (owner, stranger, owner):
        submit(caller, "a")
    hand.run()
    assert [event["cursor"] for event in owner.events()] == [1, 2, 3, 4, 5, 6]
    assert [event["cursor"] for event in stranger.events()] == [1, 2, 3]


def test_an_errand_stays_out_of_lists_and_logs(owner, hand):
    errand = submit(owner, "a", quiet=True)
    hand.run()
    assert state(owner, errand).status == "completed"
    assert (story(owner), owner.get("/tasks").json()["items"]) == ([], [])


def test_concurrent_requests_under_one_key_make_one_task(owner):
    def request(_):
        try:
            return submit(owner, "a", idempotency=Idempotency(key="k", fingerprint="same"))
        except AlreadyRequested as repeat:
            return repeat.task_id
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as threads:
        assert set(threads.map(request, range(12))) == {Task.objects.get().id}


def test_a_key_belongs_to_one_request_of_one_owner(owner, stranger):
    submit(owner, "a", idempotency=Idempotency(key="k", fingerprint="first"))
    other = Idempotency(key="k", fingerprint="second")
    with pytest.raises(Problem, match="different request"):
        submit(owner, "a", idempotency=other)
    assert state(stranger, submit(stranger, "a", idempotency=other)).status == "pending"


def test_past_the_limit_of_queued_work_a_request_waits_its_turn(owner, stranger, hand, configure):
    configure(max_queued_tasks=2)
    submit(owner, "a"), submit(owner, "b")
    with pytest.raises(Problem) as refusal:
        submit(owner, "c")
    assert (refusal.value.http_status, refusal.value.retry_after) == (429, 30)
    submit(stranger, "d")
    hand.run()
    submit(owner, "c")
    assert Task.objects.count() == 4


def test_a_refusal_leaves_the_callers_transaction_usable(owner, configure):
    configure(max_queued_tasks=1)
    with transaction.atomic():
        kept = submit(owner, "a")
        with pytest.raises(Problem):
            submit(owner, "b")
    assert [task.id for task in Task.objects.all()] == [kept]
    assert bus.last_cursor(owner.id) == 1


@pytest.mark.parametrize(
    "branches", [("a", "a"), (branch("a", after=("b",)), "b"), (branch("a", after=("a",)),)]
)
def test_a_plan_with_a_repeated_key_or_a_cycle_is_refused(branches):
    with pytest.raises(ValueError, match="'a'"):
        fan(*branches)


def test_no_foreign_key_joins_two_apps():
    ours = {"tasks", "ocr", "reports", "notifications", "config"}
    links = {
        (model.__module__.partition(".")[0], field.related_model.__module__.partition(".")[0])
        for model in apps.get_models()
        for field in model._meta.get_fields()
        if field.related_model
    }
    assert ("tasks", "tasks") in links
    assert [link for link in links if ours.issuperset(link) and len(set(link)) > 1] == []
