from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from tasks import bus

View = Callable[[HttpRequest], HttpResponse]

CURSOR = "scanwright.cursor"


def note_cursor(get_response: View) -> View:
    """Note where the log stands before a page reads anything, for its script to follow from.

    Noted any later, a task could end in between, and the page would show it as running for ever.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if "text/html" in request.headers.get("Accept", "") and request.user.pk is not None:
            request.META[CURSOR] = bus.last_cursor(request.user.pk)
        return get_response(request)

    return middleware
