"""Every `SCANWRIGHT_*` variable, with its type and default. Code reads `settings.SCANWRIGHT`."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from django.core.exceptions import ImproperlyConfigured
from loky import cpu_count
from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    DirectoryPath,
    Field,
    HttpUrl,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "SCANWRIGHT_"
MIB = 2**20

CommaSeparated = BeforeValidator(
    lambda value: value.replace(",", " ").split() if isinstance(value, str) else value
)
Absolute = AfterValidator(lambda path: path.expanduser().absolute())


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    # The installation
    home: Annotated[Path, Absolute] = user_data_path("scanwright", appauthor=False)
    cache: Annotated[Path, Absolute] = user_cache_path("scanwright", appauthor=False)
    public_url: HttpUrl | None = None
    language: Literal["en", "zh-hans"] = "en"
    time_zone: str = "UTC"
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    retention_days: PositiveFloat | None = None

    # Pools and recovery
    download_threads: PositiveInt = 10
    file_threads: PositiveInt = 2
    ocr_threads: PositiveInt = Field(default_factory=cpu_count)
    ai_threads: PositiveInt = 20
    notification_threads: PositiveInt = 4
    retry_delays: Annotated[tuple[NonNegativeFloat, ...], NoDecode, CommaSeparated] = (1, 2, 4)
    shutdown_grace: NonNegativeFloat = 60

    # Downloads and webhooks
    fetch_allow_hosts: Annotated[tuple[str, ...], NoDecode, CommaSeparated] = ()
    fetch_connect_timeout: PositiveFloat = 10
    fetch_read_timeout: PositiveFloat = 30
    fetch_timeout: PositiveFloat = 120

    # Recognition
    ocr_models: str = ""
    ocr_device: Literal["cpu", "cuda"] = "cpu"
    ocr_url: HttpUrl | None = None
    ocr_engine: str = ""
    ocr_timeout: PositiveFloat = 300
    document_types: DirectoryPath | None = None

    # Writing
    llm_url: HttpUrl | None = None
    llm_model: str = ""
    llm_api_key: SecretStr = SecretStr("")
    llm_timeout: PositiveFloat = 180
    llm_context_tokens: PositiveInt | None = None
    report_templates: DirectoryPath | None = None

    # Sign-in by another system's JSON Web Tokens
    jwt_issuer: str = ""
    jwt_audience: str = ""
    jwt_jwks_url: HttpUrl | None = None
    jwt_key: SecretStr = SecretStr("")

    # Limits
    max_upload_size: ByteSize = ByteSize(1024 * MIB)
    max_download_size: ByteSize = ByteSize(256 * MIB)
    max_expanded_size: ByteSize = ByteSize(1024 * MIB)
    max_json_size: ByteSize = ByteSize(16 * MIB)
    max_json_depth: PositiveInt = 32
    max_batch_files: PositiveInt = 2000
    max_pages: PositiveInt = 5000
    max_pixels: PositiveInt = 250_000_000
    max_text_length: PositiveInt = 2_000_000
    max_report_items: PositiveInt = 100
    max_sheet_rows: PositiveInt = 2_000_000
    max_queued_tasks: PositiveInt = 10_000
    max_sign_in_failures: PositiveInt = 10


def load() -> Environment:
    """Read the environment. A mistyped name or value stops the start, and is named."""
    known = [PREFIX + name.upper() for name in Environment.model_fields]
    for name in os.environ:
        if name.startswith(PREFIX) and name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise ImproperlyConfigured(f"{name} is not a setting. Did you mean {nearest}?")
    try:
        return Environment()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise ImproperlyConfigured(" ".join(faults)) from None
