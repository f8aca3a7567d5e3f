"""Groups whose commands are imported only when needed, which keeps `fluxmark --help` quick."""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from fluxmark.cli.options import declare_options
from fluxmark.cli.terminal import group


def loading_on_demand(parts: Callable[[], list[typer.Typer]]) -> type[TyperGroup]:
    class OnDemand(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            self._load()
            return super().list_commands(ctx)

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            self._load()
            return super().get_command(ctx, cmd_name)

        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            """Reached only when one of the commands is to run, or to show its own help."""
            parts()  # importing them tells which options there are
            declare_options()
            self.commands = {}
            return super().resolve_command(ctx, args)

        def _load(self) -> None:
            if not self.commands:
                whole = group("")
                for part in parts():
                    whole.add_typer(part)
                self.commands = typer.main.get_group(whole).commands

    return OnDemand
