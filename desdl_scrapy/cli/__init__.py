"""The `desdl` command: it calls the library, and shows its results and errors."""

import importlib
import pkgutil
from typing import Any

import click

from desdl_scrapy.cli import commands
from desdl_scrapy.errors import DesdlError


class _Commands(click.Group):
    """The modules of `commands`, each loaded when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DesdlError as error:
            click.echo(error, err=True)
            ctx.exit(error.exit_code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="desdl-scrapy")
def main() -> None:
    """Harvest web sites into nested tables, and keep their history."""
