from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import include, path

from config.api import api

handler400 = handler403 = handler404 = "config.problems.handle"

urlpatterns = [
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
    path("login/", auth.LoginView.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("", include("config.operations.urls")),
    path("", include("notifications.urls")),
]
