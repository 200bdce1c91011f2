"""The command line. Each command is an API function, and its flags are that function's options."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import Field, dataclass, fields
from inspect import Parameter, Signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import typer

import nestfinder
from nestfinder import options, progress
from nestfinder.errors import NestfinderError, OptionError


@dataclass(frozen=True)
class Command:
    help: str
    #: The function to call, as module:name.
    function: str
    options: type[options.Options]
    #: Where its files go by default, if it writes any.
    folder: str | None
    #: Whether it also reads the sheets that were filled in there.
    reads_sheets: bool = False


COMMANDS = {
    "report": Command(
        "Choose where to search, and write the map and its exports.",
        "nestfinder:locate",
        options.PlanOptions,
        "report",
        reads_sheets=True,
    ),
    "traps": Command(
        "Choose where traps go, and draw the zones to watch.",
        "nestfinder:traps",
        options.TrapOptions,
        "traps",
        reads_sheets=True,
    ),
    "status": Command(
        "Say season by season whether the hornet is spreading or gone.",
        "nestfinder:status",
        options.StatusOptions,
        "status",
        reads_sheets=True,
    ),
    "check": Command(
        "Show how each column was understood, and which rows would be used.",
        "nestfinder:check",
        options.ReadOptions,
        None,
    ),
    "backtest": Command(
        "Plan with what was known then, and score on the nests found later.",
        "nestfinder:backtest",
        options.BacktestOptions,
        "backtest",
    ),
    "compare": Command(
        "Put every clustering method side by side, and weigh the choice of k.",
        "nestfinder:compare",
        options.CompareOptions,
        "comparison",
    ),
    "triage": Command(
        "Rank the unverified reports, most urgent first.",
        "nestfinder.api.triage:triage_queue",
        options.TriageOptions,
        "triage",
    ),
    "simulate": Command(
        "Write a simulated outbreak with known nests.",
        "nestfinder:simulate",
        options.SimulateOptions,
        "simulated",
    ),
}


def main() -> None:
    """Run the command that the arguments name, as the only job of this process."""
    # Imports make a million objects that are never garbage. Collecting costs a quarter of a run.
    gc.set_threshold(1_000_000)
    # The matrices are small, so the threads of BLAS would only spin on a core that is needed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Dependencies' warnings are not for users.
    logging.captureWarnings(not sys.warnoptions)
    try:
        app()(prog_name="nestfinder")
    finally:
        gc.freeze()


def app() -> typer.Typer:
    """The commands, built from their options."""
    app = typer.Typer(
        help=nestfinder.__doc__,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_version)
    for name, command in COMMANDS.items():
        app.command(name, help=command.help, short_help=command.help)(_handler(command))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"nestfinder {nestfinder.__version__}")
        raise typer.Exit


def _version(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, help="Show the version."
    ),
) -> None:
    pass


def _handler(command: Command) -> Callable[..., None]:
    usages = {spec.name: spec.metadata["usage"] for spec in fields(command.options)}
    usages["output"] = "-o DIR"
    #: The flags that take one value.
    flags = {name: usage.split()[0] for name, usage in usages.items() if len(usage.split()) == 2}

    def run(files: list[Path] | None = None, **typed: Any) -> None:
        try:
            given = {
                name: _once(flags[name], value) if name in flags else value
                for name, value in typed.items()
            }
            output = given.pop("output", None) or command.folder
            with _progress_bar():
                function = resolve_name(command.function)
                added: list[Path] = []
                if files and command.reads_sheets:
                    files, added = resolve_name("nestfinder.api.sheets:with_sheets")(files, output)
                result = function(*([files] if files else []), **given)
                written = result.save(output) if output else []
        except NestfinderError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        if added:
            typer.echo(f"Also reading the field work in {', '.join(map(str, added))}.")
        typer.echo(result)
        if written:
            typer.echo(
                f"\nWrote {written[0]}, and beside it {', '.join(p.name for p in written[1:])}."
            )

    parameters = []
    if issubclass(command.options, options.ReadOptions):
        argument = typer.Argument(metavar="FILE", help="CSV, spreadsheets, archives or GIS files.")
        parameters.append(_parameter("files", list[Path], argument))
    if command.folder:
        flag = typer.Option(
            None,
            "-o",
            "--output",
            metavar="DIR",
            help=f"Where to write.  [default: {command.folder}]",
        )
        parameters.append(_parameter("output", list[str] | None, flag))
    parameters += map(
        _flag, sorted(fields(command.options), key=lambda f: f.name not in ("k", "n"))
    )
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _once(flag: str, values: list[str] | None) -> str | None:
    """The value of a flag that takes one. Left to itself, the parser would keep only the last."""
    if len(set(values or ())) > 1:
        hint = " For several crews or depots, use --crews." if flag == "--start" else ""
        raise OptionError(f"{flag} is given more than once, but it takes one value.{hint}")
    return values[0] if values else None


def _flag(spec: Field[Any]) -> Parameter:
    """Values are passed on as text, so that the command and the API check them in one place."""
    flag, *value = spec.metadata["usage"].split()
    kind = bool if not value else list[str] | None
    text = spec.metadata["help"]
    if value and spec.default not in (None, ()):
        text += f"  [default: {str(spec.default).strip('()')}]"
    option = typer.Option(None if value else False, flag, metavar=" ".join(value), help=text)
    return _parameter(spec.name, kind, option)


def _parameter(name: str, kind: Any, declaration: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=declaration, annotation=kind)


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Show the library's progress while this lasts, if there is a terminal to show it on."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        tasks = [bar.add_task("Starting", total=None)]

        def show(doing: str, done: int, total: int | None) -> None:
            if done == 0:
                bar.remove_task(tasks.pop())
                tasks.append(bar.add_task(doing, total=total))
            bar.update(tasks[0], description=doing, completed=done, total=total)

        progress.listener.set(show)
        yield
