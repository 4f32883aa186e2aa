from django.contrib import admin
from django.contrib.auth import views as auth
from django.http import HttpRequest, JsonResponse
from django.urls import path

from config.api import api

handler400 = handler403 = handler404 = "config.problems.handle"


def healthz(request: HttpRequest) -> JsonResponse:
    """The server listens only once it is ready for work, and stops listening when it is not."""
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
    path("login/", auth.LoginView.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
]
