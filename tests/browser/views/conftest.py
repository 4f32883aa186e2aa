"""The pages without a browser: what the server draws, and what its forms do."""

import pytest
from django.test import Client
from lxml import html

from tests.tasks.toys import Hand


class Reader:
    def __init__(self, caller):
        self.caller, self.client = caller, Client()
        self.client.post("/login/", {"username": caller.user.username, "password": "correct horse"})

    def open(self, address, **query):
        return self._parse(self.client.get(address, query or None, follow=True))

    def post(self, address, **data):
        return self._parse(self.client.post(address, data, follow=True))

    def submit(self, form, **changes):
        """Send a form as it was drawn, but for the changes."""
        return self.post(form.action or form.base_url, **dict(form.form_values()) | changes)

    def read(self, files, **form):
        """The id of a batch that has run to its end."""
        batch = self.caller.upload("/ocr/batches", files, **form).json()["id"]
        Hand().run()
        return batch

    def _parse(self, response):
        assert response.status_code == 200
        self.address = response.wsgi_request.get_full_path()
        return html.fromstring(response.text, base_url=self.address)


@pytest.fixture
def reader(owner):
    return Reader(owner)
