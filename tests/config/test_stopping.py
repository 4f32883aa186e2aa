import pytest

from tests.config.site import Site, answer
from tests.server import Server

BODY = b'{"text": "Sent in two halves."}'


def test_a_request_that_is_still_arriving_at_a_signal_is_answered(tmp_path):
    with Site(tmp_path, arguments=["--no-workers"]) as site:
        connection = site.send(
            f"Authorization: Bearer {site.newcomer().token}",
            f"Content-Length: {len(BODY)}",
            "Expect: 100-continue",
            path="/api/v1/summaries",
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        site.process.terminate()
        site.wait_for_output("Stopping")
        connection.sendall(BODY)
        assert answer(connection).status_code == 202
        assert site.process.wait(60) == 0


BUSY = """
import cv2, numpy, threading
working = threading.Event()
def work():
    while True:
        cv2.blur(numpy.zeros((300, 300)), (9, 9))
        working.set()
threading.Thread(target=work, daemon=True).start()
working.wait()
print("done", end="")
"""


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("raise SystemExit(3)", 3), ("1/0", 1)])
def test_a_command_ends_with_its_own_status_while_a_thread_is_in_native_code(
    tmp_path, ending, status
):
    command = ["shell", "--verbosity=0", "--command", BUSY + ending]
    result = Server(tmp_path, database_url="").run(*command, check=False)
    assert (result.returncode, result.stdout) == (status, "done"), result.stderr
