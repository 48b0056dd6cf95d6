"""The two ways in which a command fails without a verdict."""


class InputError(ValueError):
    """The user's input is unusable (exit 2). The message names the cause."""


class HarnessError(RuntimeError):
    """The harness or the machine failed, which says nothing about the case (exit 3)."""
