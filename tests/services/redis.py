import shutil

from tests.services.service import Missing, Service


class Redis(Service):
    """It saves nothing, so it starts again empty."""

    def __init__(self):
        if not shutil.which("redis-server"):
            raise Missing("Redis is not installed. On Debian: apt-get install redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
