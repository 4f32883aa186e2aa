"""The two ways into the REST API. Both leave the caller in `request.user`."""

from django.conf import settings
from django.http import HttpRequest
from ninja.security import APIKeyCookie, HttpBearer
from ninja.utils import check_csrf

from config.accounts import credentials
from tasks.events import Problem


class BearerAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> object:
        request.user = credentials.from_bearer(token).user
        return request.user


class CookieAuth(APIKeyCookie):
    param_name = settings.SESSION_COOKIE_NAME

    def _get_key(self, request: HttpRequest) -> None:
        """ninja's own checks CSRF here, too early: it would answer 403 where 401 is due."""

    def authenticate(self, request: HttpRequest, key: str | None) -> object:
        if not request.user.is_authenticated:
            return None
        if check_csrf(request):
            raise Problem(
                "csrf_failed",
                "With the sign-in cookie, send the CSRF token as `X-CSRFToken`.",
                http_status=403,
            )
        return request.user
