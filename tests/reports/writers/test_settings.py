import os
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured
from pydantic import SecretStr

from reports.writers import ModelJob, configured
from reports.writers.choice import check_settings

URL = "http://127.0.0.1/v1"


@pytest.fixture
def choose(settings):
    def choose(**values):
        settings.SCANWRIGHT = settings.SCANWRIGHT.model_copy(update=values)

    return choose


def test_with_nothing_set_the_built_in_writer_serves():
    check_settings()
    assert configured() is None


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ({"llm_url": URL, "llm_model": "qwen3:8b"}, "qwen3:8b"),
        ({"llm_url": URL, "llm_model": "local-model"}, "local-model"),
        ({"llm_model": "local"}, "Qwen3-4B-Instruct-2507-Q4_K_M"),
        ({"llm_model": "local:acme/mill"}, "mill"),
    ],
)
def test_a_process_has_one_model_under_its_own_name(choose, values, name):
    choose(**values)
    check_settings()
    assert configured() is configured()
    assert configured().name == name


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"llm_url": URL}, "SCANWRIGHT_LLM_MODEL must"),
        ({"llm_model": "m"}, "without SCANWRIGHT_LLM_URL"),
        ({"llm_api_key": SecretStr("k")}, "without SCANWRIGHT_LLM_URL"),
        ({"llm_url": URL, "llm_model": "local"}, "unset SCANWRIGHT_LLM_URL"),
        ({"llm_model": "local:/no/such.gguf"}, "is no file"),
        ({"llm_url": URL, "llm_model": "m", "llm_api_key": SecretStr("a\nb")}, "Copy it again"),
        ({"llm_context_tokens": 500}, "at least 2048"),
    ],
)
def test_a_half_configured_model_is_refused(choose, values, named):
    choose(**values)
    with pytest.raises(ImproperlyConfigured, match=named):
        check_settings()


def test_the_refusal_stops_the_start(tmp_path):
    env = os.environ | {"SCANWRIGHT_HOME": str(tmp_path), "SCANWRIGHT_LLM_MODEL": "m"}
    env["DJANGO_SETTINGS_MODULE"] = "config.settings"
    command = [sys.executable, "-c", "from config.cli import main; main()", "check"]
    start = subprocess.run(command, env=env, capture_output=True, text=True)
    assert start.returncode == 1
    assert start.stderr.startswith("scanwright: A model or its key is set without")


def test_a_step_outlasts_its_calls_and_the_queue_for_a_local_model(choose):
    choose(llm_url=URL, llm_model="m", llm_timeout=1000, ai_threads=20)
    assert 3 * 1000 < ModelJob().deadline() < 4 * 1000
    choose(llm_url=None, llm_model="local")
    assert ModelJob().deadline() > 20 * 2 * 1000
