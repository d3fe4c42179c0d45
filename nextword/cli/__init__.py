"""The command line: thin functions over the Python API, and one boundary for errors.

Commands import what they need when they run, so that `--help` loads no NumPy.
"""

import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

import nextword
from nextword.cli import exchange, learn, look, write
from nextword.cli.common import notice
from nextword.errors import NextwordError, OptionError, TrainingInterruptedError

app = typer.Typer(
    name="nextword",
    help="Train an LSTM on your own text, predict the next word, and watch its gates.",
    epilog="New here? Try: nextword demo",
    context_settings={"help_option_names": ["--help", "-h"]},
    rich_markup_mode="rich",
    pretty_exceptions_enable=False,
)

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Learn": [learn.demo, learn.train],
    "Write": [write.predict, write.type_, write.generate, write.serve],
    "Look inside": [look.inspect, look.eval_, look.classify, look.words, look.info],
    "Exchange": [exchange.export, exchange.import_],
}
for _group, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(_command.__name__.rstrip("_"), rich_help_panel=_group)(_command)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        print(f"nextword {nextword.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and turn any failure into a line on standard error and an exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = app(arguments, prog_name="nextword", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "nextword")
        return _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except TrainingInterruptedError as error:
        notice(str(error))
        return 1
    except NextwordError as error:
        return _fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        return _fail("Out of memory. Use a smaller text or a smaller model.", 1)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python's last flush would fail as well
        return 1 if isinstance(error, BrokenPipeError) else _fail(str(error), 1)
    return code or 0


def _fail(message: str, code: int) -> int:
    notice(f"nextword: {' '.join(message.splitlines())}")
    return code
