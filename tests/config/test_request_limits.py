"""What the server itself refuses, and how little memory a large request or answer takes."""

import threading
from contextlib import contextmanager, suppress
from socket import MSG_PEEK

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.config.site import LIMITS, MIB, answer, problem

FORM = "multipart/form-data; boundary=edge"


def form_of(size, name="big"):
    """A form with one file of zeros. With no length known, it is sent in chunks."""
    yield (
        b'--edge\r\nContent-Disposition: form-data; name="files"; filename="%s"\r\n\r\n'
        % name.encode()
    )
    for _ in range(size // MIB):
        yield bytes(MIB)
    yield b"\r\n--edge--\r\n"


@contextmanager
def flat_memory(site):
    samples, done = [site.memory()], threading.Event()

    def sample():
        while not done.wait(0.01):
            samples.append(site.memory())

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield
    finally:
        done.set()
        sampler.join()
    assert max(samples) - samples[0] < 30 * MIB


@pytest.fixture(scope="module", autouse=True)
def _warmed_up(site):
    """The first batch loads code and waits for the models, which is not the memory in question."""
    user = site.newcomer()
    user.wait(user.post("/ocr/batches", files={"files": ("a.txt", b"Warming up")}))


@pytest.mark.parametrize(
    ("kind", "limit"), [(FORM, "max_upload_size"), ("application/json", "max_json_size")]
)
def test_an_oversized_body_is_refused_before_any_of_it_is_sent(site, kind, limit):
    length = f"Content-Length: {LIMITS[limit] + 1}"
    connection = site.send(f"Content-Type: {kind}", length, "Expect: 100-continue")
    assert connection.recv(12, MSG_PEEK) == b"HTTP/1.1 413"
    assert problem(answer(connection)) == (413, "request_too_large")


def test_a_chunked_body_is_refused_once_it_passes_the_limit(site, user):
    with flat_memory(site):
        body = form_of(LIMITS["max_upload_size"] + MIB)
        response = user.post("/ocr/batches", content=body, headers={"Content-Type": FORM})
    assert problem(response) == (413, "request_too_large")
    assert "100.0MiB" in response.json()["detail"]


@pytest.mark.parametrize(
    "claim", ["X-Nobody: 1", "Authorization: Bearer sw_x", "Cookie: sessionid=x"]
)
def test_nobody_gets_to_upload_much(site, claim):
    connection = site.send(f"Content-Type: {FORM}", f"Content-Length: {50 * MIB}", claim)
    connection.sendall(bytes(MIB))
    assert problem(answer(connection)) == (401, "unauthenticated")


def test_a_large_file_goes_in_chunked_and_comes_out_slowly_in_flat_memory(site, user):
    size = 80 * MIB
    with flat_memory(site):
        accepted = user.post("/ocr/batches", content=form_of(size), headers={"Content-Type": FORM})
        file = user.get(f"/ocr/batches/{user.wait(accepted)['id']}").json()["files"][0]
        path = f"/api/v1/ocr/files/{file['id']}/original"
        unread = site.send(f"Authorization: Bearer {user.token}", method="GET", path=path)
        # This one takes as long as the server would need to buffer the unread one.
        assert len(user.get(site.url + path).content) == size
        assert len(answer(unread).content) == size
    user.delete(f"/tasks/{accepted.json()['id']}")
    assert not list((site.home / "uploads").iterdir())


def test_a_cookie_lets_a_large_upload_in(site):
    headers = {"Content-Type": FORM, "X-CSRFToken": site.admin.cookies["csrftoken"]}
    response = site.admin.post("/api/v1/ocr/batches", content=form_of(MIB), headers=headers)
    assert response.status_code == 202


def test_a_large_upload_keeps_a_name_that_no_disk_would_take(user):
    name = "1." + "长" * 100
    task = user.post("/ocr/batches", content=form_of(3 * MIB, name), headers={"Content-Type": FORM})
    assert task.json()["title"] == name


def test_json_of_countless_tiny_values_is_refused_but_commas_in_a_text_do_not_count(owner):
    assert problem(owner.post("/reports", {"input": [{}] * 200_000})) == (413, "too_many_values")
    assert owner.post("/summaries", {"text": 'a,"[' * 400_000}).status_code == 202


def test_calling_json_a_form_does_not_raise_its_limit(user):
    response = user.post("/summaries", content=form_of(2 * MIB), headers={"Content-Type": FORM})
    assert problem(response) == (413, "request_too_large")


@pytest.mark.parametrize("depth", [40, 100_000])
def test_deeply_nested_json_is_refused(user, depth):
    body = '{"input": ' + "[" * depth + "]" * depth + "}"
    assert problem(user.post("/reports", content=body)) == (422, "too_deeply_nested")


@pytest.mark.parametrize(
    "batch",
    [
        {"files": [("files", ("a.txt", b"a"))] * 7},
        {"json": {"urls": ["not a URL"] * 7}},
        {"files": [("files", ("a.txt", b"a"))] * 6, "data": {"urls": "not a URL"}},
    ],
)
def test_too_many_files_leave_no_task(user, batch):
    assert problem(user.post("/ocr/batches", **batch)) == (413, "too_many_files")
    assert user.get("/tasks").json()["items"] == []


def test_too_long_a_text_is_refused(user):
    response = user.post("/summaries", json={"text": "word " * LIMITS["max_text_length"]})
    assert problem(response) == (413, "text_too_long")


def test_a_full_queue_says_when_to_come_back_and_stops_only_its_owner(configure, owner, stranger):
    configure(max_queued_tasks=1)
    first, second = (owner.post("/summaries", {"text": "Some text."}) for _ in range(2))
    assert problem(second) == (429, "too_much_queued")
    assert int(second["Retry-After"]) > 0
    assert stranger.post("/summaries", {"text": "Some text."}).status_code == 202
    owner.post(f"/tasks/{first.json()['id']}/cancel")
    assert owner.post("/summaries", {"text": "Some text."}).status_code == 202


@pytest.mark.parametrize("messages", [[bytes(MIB // 2)], [bytes(1000)] * 500], ids=["one", "many"])
def test_a_socket_that_sends_much_is_dropped(user, messages):
    with user.socket() as socket:
        with suppress(ConnectionClosedError):
            for message in messages:
                socket.send(message)
        with pytest.raises(ConnectionClosedError):
            socket.recv(timeout=30)


def test_endless_headers_are_refused(site):
    assert answer(site.send(*["X-Long: " + "a" * 9000] * 2)).status_code == 400
