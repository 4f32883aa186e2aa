"""Calls to an OpenAI-compatible endpoint: the one module that touches the openai SDK.

A blocked socket read cannot be interrupted from another thread, and the SDK's timeout is per
read. So calls run as tasks on one event loop, where both a cancel and a total deadline close the
connection at once, and the step's own thread waits for the result.
"""

import asyncio
import logging
import threading
from collections.abc import Mapping
from concurrent.futures import CancelledError
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
import openai
from pydantic import BaseModel

from reports.writers.answers import Completion
from reports.writers.faults import Fault
from tasks.events import Aborted, Problem, Run

CONNECT_TIMEOUT = 10
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MIN_SECRET_LENGTH = 16  # shorter keys are placeholders like "ollama", which prose may well contain

# Below this level they log addresses and response headers, either of which may hold a key.
for _library in ("openai", "httpx2", "httpcore2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


@cache
def strict_schema(shape: type[BaseModel]) -> dict[str, object]:
    """The JSON schema in the form that OpenAI's strict mode demands, and others accept."""
    return openai.pydantic_function_tool(shape)["function"]["parameters"]


class Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own describe this machine, and carry whatever the OPENAI_* variables hold."""
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "User-Agent": "scanwright"}


class Endpoint:
    def __init__(self, url: str, key: str, timeout: float) -> None:
        self._host = urlsplit(url).hostname or ""
        self._key = key
        self._timeout = timeout
        self._client = Client(
            base_url=url,
            api_key="unused",  # each request sets its own, so that an endpoint can have none
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_TIMEOUT),
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=self._host not in LOOPBACK,  # a proxy has no business with local calls
            ),
        )
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve, name="model-calls", daemon=True).start()
        # Loads the SDK's asyncio backend, which the first call would otherwise wait for.
        asyncio.run_coroutine_threadsafe(anyio.sleep(0), self._loop).result()

    def complete(self, request: Mapping[str, Any], run: Run) -> Completion:
        run.check()
        call = asyncio.run_coroutine_threadsafe(self._post(request), self._loop)
        try:
            with run.interruptible(call.cancel):
                response = call.result()
        except (Aborted, CancelledError):
            call.cancel()
            raise Aborted from None
        return self._read(response, run)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    async def _hang_up(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._client.close()

    async def _post(self, request: Mapping[str, Any]) -> httpx2.Response:
        authorization = f"Bearer {self._key}" if self._key else openai.omit
        try:
            async with asyncio.timeout(self._timeout):
                return await self._client.post(
                    "/chat/completions",
                    body=request,
                    cast_to=httpx2.Response,
                    options={"headers": {"Authorization": authorization}},
                )
        except openai.APIStatusError as error:
            raise self._problem(error.response, error.body) from None
        except TimeoutError:
            raise Problem(
                "model_timeout",
                "The model did not answer within {seconds} seconds. If it is slow, raise "
                "SCANWRIGHT_LLM_TIMEOUT.",
                retryable=True,
                seconds=f"{self._timeout:g}",
            ) from None
        except openai.APIConnectionError:
            raise Problem(
                "model_unreachable",
                "The connection to {host} failed or broke off. Check SCANWRIGHT_LLM_URL, and that "
                "the server is running and its certificate is trusted.",
                retryable=True,
                host=self._host,
            ) from None

    def _read(self, response: httpx2.Response, run: Run) -> Completion:
        body = response.text
        if len(self._key) >= MIN_SECRET_LENGTH:
            body = body.replace(self._key, "***")
        completion = Completion.parse(body)
        run.spend(completion.usage.prompt_tokens or 0, completion.usage.completion_tokens or 0)
        if completion.error:
            raise self._problem(response, completion.error)
        return completion

    def _problem(self, response: httpx2.Response, error: object) -> Problem:
        return Fault(self._host, response.status_code, error, response.headers, self._key).problem()
