from tests.config.site import Site, answer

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
