"""An OCR engine that notes each call in the installation's home, and obeys the page's width."""

import os
import signal

from django.conf import settings

from ocr.recognition.engine import Recognition
from tests.drawing import encoded, page
from tests.services.service import until

PLAIN, OTHER, HELD, POISON = 300, 310, 320, 330


class Engine:
    remote, fingerprint = False, "witness"

    def recognise(self, image):
        home = settings.SCANWRIGHT.home
        with (home / "calls").open("a") as calls:
            print(image.width, file=calls)
        if image.width == POISON:
            os.kill(os.getpid(), signal.SIGKILL)
        if image.width == HELD:
            until((home / "go").exists)
        return Recognition(())


class Witness:
    """The test's side of it."""

    settings = {"ocr_engine": f"{__name__}.Engine", "ocr_threads": 2}

    def __init__(self, home):
        self._home = home

    def calls(self):
        path = self._home / "calls"
        return sorted(map(int, path.read_text().split())) if path.exists() else []

    def release(self):
        (self._home / "go").touch()

    def submit(self, api, *widths):
        files = [("files", (f"{n}.png", encoded(page("text", width=n)))) for n in widths]
        return api.post("/ocr/batches", files=files)

    def hold(self, api, *others):
        """Submit a batch, and return its id once all is done but for one page that is running."""
        task_id = self.submit(api, *others, HELD).raise_for_status().json()["id"]
        until(lambda: HELD in self.calls())
        until(lambda: api.get(f"/tasks/{task_id}").json()["progress"]["done"] == len(others))
        return task_id
