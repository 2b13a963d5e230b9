"""The errors that a user can cause."""


class InputError(ValueError):
    """A file, a parameter or a request cannot be used. The message names the cause."""


class StaleStateError(InputError):
    """A stream's state was made by another model."""
