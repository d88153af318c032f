"""Expected failures. Each ends a command with one message and its exit code, never a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit code after Ctrl-C


class Failure(Exception):
    """An error that is shown as a message, and ends the command with `exit_code`."""

    exit_code: int


class Refusal(Failure):
    """The input is wrong, or going on would be unsafe."""

    exit_code = 1


class UsageError(Failure):
    """The command line is wrong."""

    exit_code = 2


class FileFailure(Failure):
    """A file could not be read or written."""

    exit_code = 1


class ServiceFailure(Failure):
    """An outside service failed. Finished work is kept."""

    exit_code = 3


class Denied(ServiceFailure):
    """The service does not allow this with the given token."""


@contextmanager
def refusing_as(heading: str) -> Iterator[None]:
    """Put the heading before the message of any refusal that is raised inside."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{heading}: {refusal}") from None
    except (FileNotFoundError, IsADirectoryError) as error:  # one that the command line names
        raise Refusal(f"{heading}: {error.filename}: {error.strerror}") from None
