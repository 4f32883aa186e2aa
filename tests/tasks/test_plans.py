from tasks import bus
from tasks.events import CancelRequested, FanOut, OutputAmended, Policy, RetryRequested
from tests.tasks.toys import Toy, Word, branch, fan, final, state, story, submit


def test_a_task_records_its_result_and_its_times(owner, hand):
    task_id = submit(owner, "a")
    assert (state(owner, task_id).status, state(owner, task_id).result) == ("pending", None)
    hand.run()
    task = state(owner, task_id)
    assert (task.status, task.result, task.done, task.total) == ("completed", {"text": "a"}, 1, 1)
    assert task.created_at <= task.started_at <= task.completed_at
    assert story(owner) == ["requested", "started", "completed"]


def test_a_branch_waits_only_for_those_that_it_names(owner, hand):
    task_id = submit(owner, fan("a", branch("b", after=("a",)), "c"))
    a, c = hand.claim(), hand.claim()
    assert hand.claim() is None
    a()
    hand.claim()()
    assert hand.claim() is None
    c()
    hand.run()
    assert bus.output(owner.id, task_id, Word).text == "join(a,b(a),c)"


def test_a_running_step_may_fan_out_in_turn(owner, hand, script):
    script.set("file", fan("p1", "p2", "p3", then="pages"))
    task_id = submit(owner, fan("file", branch("last", after=("file",))))
    hand.run()
    assert state(owner, task_id).result == {"text": "join(pages(p1,p2,p3),last(pages(p1,p2,p3)))"}
    progress = [(e.done, e.total) for e in bus.replay(owner.id, 0) if e.name == "task.progressed"]
    assert progress == [(0, 4), (1, 4), (2, 4), (3, 4), (4, 4)]


def test_a_step_may_hand_over_to_another(owner, hand, script):
    script.set("a", FanOut(then=Toy(name="b")))
    task_id = submit(owner, "a")
    hand.run()
    assert state(owner, task_id).result == {"text": "b"}


def test_a_partial_fan_out_keeps_what_succeeded(owner, hand, script):
    script.set("b", final())
    task_id = submit(owner, fan("a", "b", branch("c", after=("b",)), policy=Policy.PARTIAL))
    hand.run()
    task = state(owner, task_id)
    assert (task.status, task.partial, task.result) == ("completed", True, {"text": "join(a,!,!)"})
    assert bus.outcomes(owner.id, task_id)["b"].error.code == "broken"


def test_a_partial_fan_out_fails_if_nothing_succeeded(owner, hand, script):
    script.set("a", final("one"))
    script.set("b", final("other"))
    task_id = submit(owner, fan("a", "b", policy=Policy.PARTIAL))
    hand.run()
    task = state(owner, task_id)
    assert (task.status, task.partial, task.error.code) == ("failed", False, "nothing_succeeded")
    assert task.error.message == "All 2 parts failed. The first was a: It is broken."
    assert "join" not in script.calls


def test_one_failure_ends_an_all_or_nothing_fan_out(owner, hand, script):
    script.set("b", final())
    task_id = submit(owner, fan("a", "b", "c", "d"))
    a, b, c = hand.claim(), hand.claim(), hand.claim()
    a(), b(), c()
    hand.run()
    assert (state(owner, task_id).status, state(owner, task_id).result) == ("failed", None)
    statuses = [outcome.status for outcome in bus.outcomes(owner.id, task_id).values()]
    assert statuses == ["completed", "failed", "cancelled", "cancelled"]
    assert bus.output(owner.id, task_id, Word) is None


def test_a_fallback_stands_in_for_a_failed_branch(owner, hand, script):
    script.set("b", final())
    task_id = submit(owner, fan("a", branch("b", fallback=Word(text="spare"))))
    hand.run()
    task = state(owner, task_id)
    assert (task.partial, task.result) == (True, {"text": "join(a,spare)"})


def test_an_unexpected_error_shows_its_kind_and_not_its_text(owner, hand, script):
    script.set("a", KeyError("/private/path"))
    task_id = submit(owner, "a")
    hand.run()
    error = state(owner, task_id).error
    assert (error.code, script.calls["a"]) == ("internal_error", 1)
    assert "KeyError" in error.message
    assert "private" not in error.message


def test_a_task_waits_for_its_input_task(owner, hand, script):
    source = submit(owner, "source")
    reader = submit(owner, "reader", input_task_id=source)
    first = hand.claim()
    assert hand.claim() is None
    first()
    late = submit(owner, "late", input_task_id=source)
    hand.run()
    assert [state(owner, task).status for task in (reader, late)] == ["completed", "completed"]


def test_a_task_fails_with_its_input_and_is_retried_after_it(owner, hand):
    source = submit(owner, "source")
    reader = submit(owner, "reader", input_task_id=source)
    bus.publish(CancelRequested(owner_id=owner.id, task_id=source))
    assert state(owner, reader).error.code == "input_failed"
    for task_id in (source, reader):
        bus.publish(RetryRequested(owner_id=owner.id, task_id=task_id))
    hand.run()
    assert state(owner, reader).status == "completed"


def test_an_amended_output_is_what_later_readers_get(owner, hand):
    task_id = submit(owner, fan("a"))
    hand.run()
    bus.publish(OutputAmended(owner_id=owner.id, task_id=task_id, value=Word(text="mended")))
    assert bus.output(owner.id, task_id, Word).text == "mended"
