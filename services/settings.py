"""The operator's settings, read from ENTROPICK_* variables."""

import re
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from joblib import cpu_count
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from .limits import Limits

PATH_PREFIX = r"^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$"
PRICE = r"\s*(\d+\.?\d*|\.\d+)\s*"


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="ENTROPICK_", env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = Field(default_factory=lambda: Path.home() / ".entropick")
    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    api_keys: str = Field(default="", repr=False)
    allow_no_key: bool = False
    allowed_hosts: str = ""
    path_prefix: str = Field(default="", pattern=PATH_PREFIX)
    encoders: str = ""
    vectors_dir: Path | None = None
    # joblib counts the cores that a container's CPU limit leaves, which os.cpu_count does not.
    threads: PositiveInt = Field(default_factory=cpu_count)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    split_items: PositiveInt = 200_000
    max_cache_bytes: PositiveInt = 4 * 2**30
    models_kept: PositiveInt = 20
    job_timeout_seconds: PositiveInt = 24 * 3600
    worker_silence_seconds: int = Field(default=30, ge=2)
    write_wait_seconds: PositiveFloat = 10
    warm_up: bool = True
    # For tests and benchmarks only: similar pools then share one draw's luck, and the checks can be foreseen.
    draw_seed: NonNegativeInt | None = None
    quick_only: bool = False  # for a worker that is kept free for people's batches
    llm_url: str | None = Field(default=None, repr=False)
    llm_model: str | None = None
    llm_key: str | None = Field(default=None, repr=False)
    llm_prices: str | None = None  # of a million input tokens, and of a million output tokens
    llm_parallel: int = Field(default=16, ge=1, le=1000)
    llm_timeout_seconds: float = Field(default=120, gt=0, le=24 * 3600)

    @field_validator("api_keys")
    @classmethod
    def _holds_a_key(cls, keys: str) -> str:
        if keys and not _listed(keys):
            raise ValueError("holds no key; list some, or leave it unset")
        return keys

    @field_validator("llm_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url and not _is_http_address(url.strip()):
            raise ValueError("must be an address such as http://127.0.0.1:8080/v1")
        return url and url.strip()

    @field_validator("llm_key")
    @classmethod
    def _fits_in_a_header(cls, key: str | None) -> str | None:
        if key and not re.fullmatch("[ -~]*", key.strip()):
            raise ValueError("must be one line of ASCII")
        return key and key.strip()

    @field_validator("llm_prices")
    @classmethod
    def _are_two_prices(cls, prices: str | None) -> str | None:
        if prices and not re.fullmatch(f"{PRICE},{PRICE}", prices):
            raise ValueError("must be the prices of a million input tokens and a million output tokens, as in 2.5,10")
        return prices

    @property
    def has_llm(self) -> bool:
        return bool(self.llm_url and self.llm_model)

    @property
    def vectors_folder(self) -> Path:
        return self.vectors_dir or self.data_dir / "vectors"

    @property
    def keys(self) -> list[str]:
        return _listed(self.api_keys)

    @property
    def host_names(self) -> list[str]:
        return _listed(self.allowed_hosts.lower())

    @property
    def encoder_sources(self) -> list[str]:
        return _listed(self.encoders)


def _listed(values: str) -> list[str]:
    return [value.strip() for value in values.split(",") if value.strip()]


def _is_http_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_one_word = url.isprintable() and " " not in url
        return is_one_word and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:  # Its message may quote a password.
        return False
