"""Makes the limit on failed sign-ins (django-axes) hold behind proxies and in bursts."""

import threading
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

_turns = [threading.Lock() for _ in range(64)]


def client_address(request: HttpRequest) -> str | None:
    """The nearest address that is not a trusted proxy. A client may invent any further ones."""
    if "REMOTE_ADDR" not in request.META:
        return None
    address = ip_address(request.META["REMOTE_ADDR"])
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    with suppress(ValueError):
        while hops and any(address in proxy for proxy in settings.SCANWRIGHT.trusted_proxies):
            address = ip_address(hops.pop().strip().partition("%")[0])
    return str(address)


class TakeTurns:
    """A failure counts only once its slow hash is done, so parallel guesses would all be tried."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or not request.path.endswith("/login/"):
            return self.get_response(request)
        with _turns[hash(client_address(request)) % len(_turns)]:
            return self.get_response(request)
