"""Everything that is set from the environment, as FLUXMARK_<NAME>."""

import getpass
from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_PACKAGE = Path(__file__).parent
_PACKAGED_ASSETS = _PACKAGE / "_assets"

# A wheel carries static/, templates/ and migrations/ inside the package; a checkout, at its top.
ASSETS = _PACKAGED_ASSETS if _PACKAGED_ASSETS.is_dir() else _PACKAGE.parents[1]
EXAMPLES = _PACKAGE / "examples"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FLUXMARK_", env_ignore_empty=True)

    workspace: Path = Path("~/fluxmark-workspace")
    token: SecretStr | None = None
    author: str = Field(default_factory=getpass.getuser)
    database_url: SecretStr | None = None
    scheduler: str | None = None
    mdsplus_server: str | None = None
    fair_mast_url: str | None = None
    host: str = "127.0.0.1"
    allowed_hosts: Annotated[list[str], NoDecode] = []
    root_path: str = ""

    @field_validator("workspace")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _comma_separated(cls, hosts: str | list[str]) -> list[str]:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("root_path")
    @classmethod
    def _one_leading_slash(cls, path: str) -> str:
        return f"/{path.strip('/')}".rstrip("/")
