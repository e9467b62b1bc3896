"""The ``nodewise`` command: finds the commands, and turns errors into one message."""

import importlib
import logging
import pkgutil
import warnings
from typing import Any

import click

from nodewise.cli import commands, startup
from nodewise.errors import InputError, at_terminal


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with at_terminal():
                return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has seen enough
        except OSError as error:
            raise _Refusal(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from None
        except MemoryError:
            raise _Refusal("The machine ran out of memory. Nothing was written.") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="nodewise")
@click.pass_context
def main(context: click.Context) -> None:
    """Fill in the missing labels of a network, from its links and features together.

    Start with `nodewise demo`.
    """
    log, handler = logging.getLogger("nodewise"), _ToStandardError()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    context.call_on_close(lambda: log.removeHandler(handler))
    context.with_resource(warnings.catch_warnings())
    warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)


def run() -> None:
    """``main`` as a process of its own."""
    with startup.whole_process():
        main()
