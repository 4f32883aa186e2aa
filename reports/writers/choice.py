"""Which writer the settings choose."""

import threading
from functools import cache
from typing import ClassVar

from django.conf import settings

from reports.writers.model import Model
from reports.writers.remote import Remote
from tasks.events import Job, Pool

BUILT_IN = "built-in"
DEFAULT_CONTEXT_TOKENS = 4096  # what Ollama holds by default; it cuts the rest without a word
CALLS_PER_STEP = 3  # a refused schema, the answer, and its rewrite
STEP_MARGIN = 60

_lock = threading.Lock()


def configured() -> Model | None:
    """This process's one model, or None where the built-in writer serves."""
    env = settings.SCANWRIGHT
    if not env.llm_model:
        return None
    context = env.llm_context_tokens or DEFAULT_CONTEXT_TOKENS
    key = env.llm_api_key.get_secret_value().strip()
    with _lock:
        return _model(env.llm_model, str(env.llm_url or ""), key, env.llm_timeout, context)


@cache
def _model(name: str, url: str, key: str, timeout: float, context: int) -> Model:
    return Model(name, Remote(url, key, timeout), context)


class ModelJob(Job, frozen=True):
    """A step that asks the model one thing, through `figures.ask_checked`."""

    pool: ClassVar[Pool] = Pool.AI

    def deadline(self) -> float:
        return float(CALLS_PER_STEP * settings.SCANWRIGHT.llm_timeout + STEP_MARGIN)
