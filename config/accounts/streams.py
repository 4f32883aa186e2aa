"""Signs in WebSocket and event-stream clients, and ends a stream when its credential lapses."""

import asyncio
from collections.abc import Callable
from functools import cache
from importlib import import_module
from io import BytesIO
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.handlers.asgi import ASGIRequest
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import translation

from config import problems
from config.accounts import credentials
from config.accounts.credentials import Credential
from config.accounts.models import ApiToken
from tasks.events import Problem
from tasks.http import problem_response
from tasks.ticker import Ticker

RECHECK_EVERY = 1.0  # seconds, for what another process revoked

_open: dict[Credential, Callable[[], object]] = {}


class SignedIn:
    """ASGI middleware. It puts `user`, `language` and the event `lapsed` in the scope."""

    def __init__(self, consumer: Any) -> None:
        self.consumer = consumer

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        request = ASGIRequest({"method": "GET", **scope}, BytesIO())
        try:
            credential = await database_sync_to_async(_identify, thread_sensitive=False)(request)
        except Exception as error:
            await _refuse(scope, send, problems.to_problem(error))
            return
        loop, lapsed = asyncio.get_running_loop(), asyncio.Event()
        language = translation.get_language_from_request(request)
        scope = {**scope, "user": credential.user, "language": language, "lapsed": lapsed}
        _open[credential] = lambda: loop.call_soon_threadsafe(lapsed.set)
        _watcher()
        try:
            await self.consumer(scope, receive, send)
        finally:
            del _open[credential]


def _identify(request: ASGIRequest) -> Credential:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        credential = credentials.from_bearer(secret.strip())
    else:
        credential = _from_cookie(request) if _is_same_origin(request) else None
    if credential is None:
        raise problems.unauthenticated()
    return credential


def _from_cookie(request: ASGIRequest) -> Credential | None:
    key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    user = auth.get_user(request)
    return Credential(user, session_key=key) if isinstance(user, User) else None


def _is_same_origin(request: ASGIRequest) -> bool:
    """A browser sends the cookie to a WebSocket from any site, and from any port of this host."""
    origin = request.headers.get("Origin")
    if origin is None:
        # Browsers omit it only on same-origin requests.
        return bool(request.scope["type"] == "http")
    return origin in [f"http://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]


async def _refuse(scope: dict[str, Any], send: Any, problem: Problem) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
        return
    response = problem_response(problem)
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})


def _end_lapsed() -> None:
    streams = dict(_open)
    for credential in credentials.lapsed(streams):
        streams[credential]()


@cache
def _watcher() -> Ticker:
    ticker = Ticker("access", _end_lapsed, RECHECK_EVERY)
    ticker.start()
    return ticker


@receiver(post_delete, sender=ApiToken)
@receiver(post_delete, sender=Session)
@receiver(post_save, sender=User)
def recheck_at_once(**signal: object) -> None:
    if _open:
        transaction.on_commit(lambda: _watcher().tick_in(0))
