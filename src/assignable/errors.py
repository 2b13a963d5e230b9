"""The errors that a user can cause."""

from collections.abc import Collection

# The exit status of a program that has met an InputError.
BAD_INPUT = 2


class InputError(ValueError):
    """A file, a parameter or a request cannot be used. The message names the cause."""


class StaleStateError(InputError):
    """A stream's state was made by another model."""


def one_of(choices: Collection[str], name: str, what: str) -> str:
    """`name`, if it is among the choices."""
    if name not in choices:
        raise InputError(f"There is no {what} {name!r}. Choose from: {', '.join(choices)}.")
    return name
