"""Passwords and the cookie."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db import connections
from django.db.models import F
from django.test import Client

from tests.config.site import problem

RIGHT = "correct horse"


@pytest.fixture
def attempt(owner, settings):
    """Sign in as the owner, whose limit is three failures, and give the response."""
    settings.AXES_FAILURE_LIMIT = 3
    owner.user.is_staff = True
    owner.user.save()

    def attempt(password, path="/login/", username="owner", **meta):
        return Client().post(path, {"username": username, "password": password}, **meta)

    return attempt


@pytest.mark.parametrize("path", ["/login/", "/admin/login/"])
def test_guessing_locks_out_even_the_right_password_for_a_while(attempt, path):
    assert [attempt("wrong", path).status_code for _ in range(3)] == [200, 200, 429]
    refused = attempt(RIGHT, path)
    assert (refused.status_code, refused["Retry-After"]) == (429, "900")
    assert "sessionid" not in refused.cookies
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert attempt(RIGHT, path).status_code == 302


def test_other_spellings_and_invented_addresses_share_one_count(attempt):
    for number, name in enumerate(["owner", " owner ", "ｏｗｎｅｒ"]):
        attempt("wrong", username=name, HTTP_X_FORWARDED_FOR=f"192.0.2.{number}")
    assert attempt(RIGHT).status_code == 429


def test_a_guesser_does_not_lock_out_the_owner_elsewhere(attempt, configure):
    configure(trusted_proxies="127.0.0.0/8")
    for number in range(3):
        attempt("wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}, 198.51.100.7")
    assert attempt(RIGHT, HTTP_X_FORWARDED_FOR="198.51.100.7").status_code == 429
    assert attempt(RIGHT, HTTP_X_FORWARDED_FOR="198.51.100.8").status_code == 302


def test_a_failed_sign_in_does_not_keep_the_password(attempt):
    attempt("nearly-my-password")
    assert "nearly-my-password" not in str(AccessAttempt.objects.values().get())


def test_guesses_sent_together_are_not_all_tried(attempt, settings):
    def guess(number):
        with closing(connections["default"]):
            attempt(f"guess {number}", username="unknown")

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher"]  # a slow one
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(guess, range(6)))
    assert AccessAttempt.objects.get().failures_since_start == 3


def test_the_cookie_reads_freely_but_writes_only_with_the_csrf_token(site):
    def summarise(**headers):
        return site.admin.post("/api/v1/summaries", json={"text": "Some text."}, headers=headers)

    token = {"X-CSRFToken": site.admin.cookies["csrftoken"]}
    assert site.admin.get("/api/v1/tasks").status_code == 200
    assert problem(summarise()) == (403, "csrf_failed")
    assert problem(summarise(**token, Origin="http://elsewhere.example")) == (403, "csrf_failed")
    assert summarise(**token, Origin=site.url).status_code == 202


def test_a_wrong_token_does_not_fall_back_on_the_cookie(site):
    response = site.admin.get("/api/v1/tasks", headers={"Authorization": "Bearer sw_wrong"})
    assert problem(response) == (401, "unauthenticated")
    assert response.headers["WWW-Authenticate"] == "Bearer"


def test_a_form_without_its_csrf_token_gets_a_page_that_says_what_to_do(site):
    response = site.browser().post("/login/", data={"username": "admin", "password": "x"})
    assert response.status_code == 403
    assert "Reload the page" in response.text
