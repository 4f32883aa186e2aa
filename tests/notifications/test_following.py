"""Followers of one log at different places and speeds, and when it is quiet or out of reach."""

import asyncio
import json
import random
from contextlib import aclosing

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.db import OperationalError

from notifications import consumers
from tasks import bus, queries, tail
from tests.tasks.toys import submit


async def cursors(owner, after, until, pause=lambda: 0):
    seen = []
    async with asyncio.timeout(60), aclosing(bus.follow(owner.id, after, 60)) as log:
        async for events in log:
            seen += [event.cursor for event in events]
            if seen and seen[-1] >= until:
                break
            await asyncio.sleep(pause())
    return seen


@pytest.mark.parametrize("seed", range(3))
def test_each_follower_gets_each_event_once_and_in_order(owner, monkeypatch, seed):
    monkeypatch.setattr(tail, "PAGE", 3)
    chance, last = random.Random(seed), 30

    async def follow_while_it_grows():
        followers = []
        for written in range(last):
            after = chance.randint(0, written)
            following = cursors(owner, after, last, lambda: chance.choice([0, 0, 0.02]))
            followers.append((after, asyncio.create_task(following)))
            await sync_to_async(submit)(owner, "task")
        return [(after, await following) for after, following in followers]

    for after, seen in async_to_sync(follow_while_it_grows)():
        assert seen == list(range(after + 1, last + 1))
    assert tail.followers() == 0


def test_a_read_that_fails_is_made_up_for(owner, monkeypatch):
    submit(owner, "task")
    replay = queries.replay

    def fail_once(*arguments):
        monkeypatch.setattr(queries, "replay", replay)
        raise OperationalError

    monkeypatch.setattr(queries, "replay", fail_once)
    assert async_to_sync(cursors)(owner, 0, 1) == [1]


@pytest.mark.parametrize(
    ("consumer", "opening"),
    [(consumers.EventSocket, "websocket.connect"), (consumers.EventStream, "http.request")],
)
def test_a_quiet_stream_keeps_sending_heartbeats(owner, monkeypatch, consumer, opening):
    monkeypatch.setattr(consumers, "HEARTBEAT_EVERY", 0.01)

    async def listen():
        scope = {"query_string": b"heartbeat=1", "headers": [], "lapsed": asyncio.Event()}
        client = ApplicationCommunicator(consumer.as_asgi(), scope | {"user": owner.user})
        await client.send_input({"type": opening})
        sent = [await client.receive_output(60) for _ in range(4)]
        await client.send_input({"type": "http.disconnect"})
        await client.wait(60)
        return sent[2:]

    assert all(
        "heartbeat" in json.dumps(sent, default=bytes.decode) for sent in async_to_sync(listen)()
    )
