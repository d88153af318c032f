"""Expected failures. Each ends a command with one message and its exit code, never a traceback."""


class Failure(Exception):
    exit_code: int


class Refusal(Failure):
    """The input is wrong, or going on would be unsafe."""

    exit_code = 1


class UsageError(Failure):
    """The command line is wrong."""

    exit_code = 2


class ServiceFailure(Failure):
    """An outside service failed. Finished work is kept."""

    exit_code = 3
