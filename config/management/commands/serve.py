import asyncio
import os
import resource
import signal
import socket
import sys
import threading
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from config import demo, installation
from config.management.base import InstalledCommand
from config.server.web import WebServer
from tasks import dispatch
from tasks.events import ServerStopping
from tasks.workers.crew import Crew


class Command(InstalledCommand):
    help = "Migrate, resume unfinished work, and serve REST, WebSocket and the pages."
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--demo", action="store_true", help="run the bundled samples")

    def handle(self, *args: Any, **options: Any) -> None:
        _tune_process()
        listener = _listen(options["host"], options["port"])
        host = f"[{options['host']}]" if ":" in options["host"] else options["host"]
        self._bound = f"{host}:{listener.getsockname()[1]}"
        self._address = str(settings.SCANWRIGHT.public_url or f"http://{self._bound}/")
        settings.ALLOWED_HOSTS.append(host)
        self._password, self._demo = installation.first_password(), options["demo"]
        self._crew = Crew(keeps_house=True)
        self._crew.start()
        server = WebServer(listener, self._live)
        server.run()
        server.living.result()

    async def _live(self, server: WebServer) -> None:
        stopping = _on_signals()
        self._greet()
        if self._demo:
            threading.Thread(
                target=demo.run, args=[self._address], name="demo", daemon=True
            ).start()
        await stopping.wait()
        self._say("Stopping: running work may finish. Press Ctrl-C again to exit at once.")
        grace = settings.SCANWRIGHT.shutdown_grace
        self._crew.stop_claiming()
        dispatch.send(ServerStopping())
        await asyncio.gather(server.drain(max(grace, 5)), asyncio.to_thread(self._crew.stop, grace))

    def _greet(self) -> None:
        self._say(f"Scanwright is listening on {self._bound}. Open {self._address}")
        if self._password:
            self._say(f"Sign in as {installation.ADMIN} with the password: {self._password}")
        else:
            self._say(f"Forgot the password? Run: scanwright user {installation.ADMIN}")

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise CommandError(f"Cannot listen on {host}:{port}: {reason}. Try --port.") from error


def _on_signals() -> asyncio.Event:
    """The first SIGINT or SIGTERM sets the event, and the second ends the process."""
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(
            number, lambda n: os._exit(128 + n) if stopping.is_set() else stopping.set(), number
        )
    return stopping


def _tune_process() -> None:
    # A request waits this long for the interpreter, after each query, while a step computes.
    sys.setswitchinterval(0.0005)
    # Each file of an upload and each stream takes a descriptor, and the usual limit is 1024.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65536), most))
