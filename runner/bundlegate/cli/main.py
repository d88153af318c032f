"""The entry point: picks a command, and turns expected failures into one message."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from bundlegate.base.errors import INTERRUPTED, Failure, Refusal, UsageError
from bundlegate.base.phrases import did_you_mean
from bundlegate.cli.terminal import warn

# Each is a module in `commands`, imported only when it is the one asked for.
COMMANDS = {
    "gate": "Check the bundles and every measure's figures, and write the site and the comment",
    "lint": "Check bundles and report findings",
    "explain": "Print what a rule finds and why, with a bad and a good example",
    "schema": "Print the JSON Schema of a file that people type, for editors",
    "build": "Write the frozen artefacts and the site",
    "diff": "Say what changed for a run between two folders, artefacts or git revisions",
    "serve": "Preview the site on this machine, and reload it as files change",
    "verify": "Check that an artefact is intact",
    "context": "Print exactly what a model would read",
    "run": "Evaluate the approaches of a mandate, with a model or from their stated figures",
    "explore": "Turn a question about large bundles into a mandate, and test each approach",
    "score": "Hold a context set's run against its answer key",
    "preflight": "Check that a model profile works, cheapest step first",
    "portfolio": "Show where every measure stands, and what to fund within a budget",
    "pending": "List the proposals that wait for an expert's verdict",
    "verdict": "Record an expert's verdict on a proposal",
    "promote": "Write an approved verdict into its bundle",
    "actual": "Record what a measure really saved, as an amount or from meter readings",
    "demo": "Show the verdict loop offline, with scripted replies",
    "validate": "Check one proposal's figures against a bundle, with no model",
    "init": "Write a bundle, or add to one, from a price sheet, documents, measures and answers",
    "baseline": "Derive the cost baseline from a price sheet or a bundle's tables",
    "ingest": "Turn documents, or a manifest's extractions, into concepts",
    "review": "Mark concepts as checked by a person, so that they count as evidence",
    "ci": "Handle a GitHub event; the action calls this",
    "plan": "Share the mandates out over a job matrix",
}


def run() -> NoReturn:
    """Start the installed `bundlegate` command: set up the process, run it and exit."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by `>&-`
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    if sys.getfilesystemencoding() != "utf-8":
        _restart_with_utf8_names()
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        _write_utf8()
    # A plugin would be shown every record, and looking for one reads every installed package.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    exit_code = main()
    if "mmdr" not in sys.modules:  # which would report its frozen objects as leaks
        gc.freeze()  # or leaving would search all that was loaded for cycles, several times over
    sys.exit(exit_code)


def _write_utf8() -> None:
    """Write output as UTF-8. Windows would give a pipe its old code page, which garbles æøå."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")


def _restart_with_utf8_names() -> NoReturn:
    """Restart Python with UTF-8 file names, so that no link or digest depends on the locale."""
    command = (sys.executable, "-P", "-X", "utf8", "-m", "bundlegate.cli")
    typed = (argument.encode(errors="surrogateescape") for argument in sys.argv[1:])
    console = {"PYTHONIOENCODING": sys.stdout.encoding}
    os.execve(sys.executable, [*map(os.fsencode, command), *typed], os.environ | console)


def main(arguments: Sequence[str] | None = None) -> int:
    # A large bundle is a great many small records and no cycles: collecting often is all cost.
    gc.set_threshold(1_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        exit_code = _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
        return exit_code
    except Failure as failure:
        warn(str(failure))
        return failure.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # as in `… | head`
        return Refusal.exit_code
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return Refusal.exit_code
    except MemoryError:
        warn("out of memory; free some, or give the command less at a time")
        return Refusal.exit_code
    except KeyboardInterrupt:
        warn("interrupted")
        return INTERRUPTED


def _dispatch(arguments: Sequence[str]) -> int:
    name = arguments[0] if arguments else ""
    if name in ("-h", "--help"):
        print(_overview())
        return 0
    if name == "--version":
        from importlib.metadata import version

        print(f"bundlegate {version('bundlegate')}")
        return 0
    if name not in COMMANDS:
        unknown = f"unknown command '{name}'.{did_you_mean(name, COMMANDS)}\n\n" if name else ""
        raise UsageError(unknown + _overview())
    command = import_module(f"bundlegate.cli.commands.{name}")
    parser = argparse.ArgumentParser(
        f"bundlegate {name}",
        description=COMMANDS[name] + ".",
        allow_abbrev=False,
        # argparse makes a formatter for each option, and one with no width imports shutil.
        formatter_class=partial(argparse.HelpFormatter, width=80),
    )
    command.configure(parser)
    parser.formatter_class = argparse.HelpFormatter
    exit_code: int = command.execute(parser.parse_args(arguments[1:]))
    return exit_code


def _overview() -> str:
    commands = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: bundlegate COMMAND [options]\n\n{commands}\n\n"
        "`bundlegate COMMAND --help` lists a command's options."
    )
