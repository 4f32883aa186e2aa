import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.tasks.conftest import hand, script

__all__ = ["hand", "script"]


@pytest.fixture
def operator(transactional_db):
    """A superuser's browser."""
    browser = Client()
    browser.force_login(User.objects.create_superuser("operator"))
    return browser


@pytest.fixture
def staff(owner):
    """The browser of `owner`, who may enter admin and is no superuser."""
    User.objects.filter(pk=owner.id).update(is_staff=True)
    browser = Client()
    browser.force_login(owner.user)
    return browser
