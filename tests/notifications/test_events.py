"""The log as polling reads it."""

from datetime import datetime, timedelta

import pytest

from tasks.events import Policy
from tests.tasks.toys import fan, final, passing, submit


def test_a_failure_says_when_it_will_be_retried(owner, hand, script, configure):
    configure(retry_delays=(90,))
    script.set("task", passing())
    submit(owner, "task")
    hand.run()

    event = owner.events()[-1]

    assert event["message"] == "A toy: Try later. It will be retried in 90 s."
    assert (event["type"], event["will_retry"]) == ("task.retrying", True)
    due, at = (datetime.fromisoformat(event[name]) for name in ("retry_at", "at"))
    assert due - at == timedelta(seconds=90)


def test_a_failure_says_when_the_retries_are_used_up(owner, hand, script):
    script.set("task", *[passing()] * 4)
    submit(owner, "task")
    hand.run()

    event = owner.events()[-1]

    assert event["message"] == "A toy: failed. Try later. It will not be retried automatically."
    assert (event["error"]["code"], event["will_retry"], event["retry_at"]) == ("busy", False, None)


def test_a_partial_task_tells_its_whole_story(owner, hand, script):
    script.set("bad", final())
    submit(owner, fan("good", "bad", policy=Policy.PARTIAL))
    hand.run()
    assert [event["message"].removeprefix("A toy: ") for event in owner.events()] == [
        "queued.",
        "started.",
        "1 of 2 done.",
        "one part failed. It is broken. It will not be retried automatically.",
        "completed, but some parts failed.",
    ]


def test_pages_join_without_a_gap_though_a_task_was_deleted(owner, hand):
    deleted = [submit(owner, "task") for _ in range(3)][1]
    hand.run()
    owner.delete(f"/tasks/{deleted}")

    events, after = [], 0
    while after is not None:
        page = owner.get("/events", after=after, limit=5).json()
        events, after = events + page["items"], page["next"]

    assert [event["cursor"] for event in events] == list(range(1, 11))
    assert {event["message"] for event in owner.events(deleted)} == {"This task was deleted."}


@pytest.mark.parametrize("after", ["-1", "soon", "9" * 30])
def test_a_cursor_is_a_whole_number(owner, after):
    assert owner.get("/events", after=after).json()["code"] == "invalid_request"
