"""What the package raises and warns of."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._table import Table


class Error(Exception):
    """The command line's message, with its parts.

    `result` holds the rows that were computed before a failure, if there are any.
    """

    def __init__(self, message: str, place: str | None = None, cause: str = "", cure: str = "") -> None:
        super().__init__(message)
        self.place = place
        self.cause = cause or message
        self.cure = cure
        self.result: Table | None = None


class ModelError(Error):
    """Bad input: the model, a file that it names, or a keyword."""


class RunError(Error):
    """The work began, and could not be finished."""


class Note(UserWarning):
    """What the command line prints as a note or a warning. The work goes on."""


def message(place: str | None, cause: str, cure: str) -> tuple[str, str | None, str, str]:
    """The arguments of an error that arises in Python, worded as the engine's are."""
    return f"{place + ': ' if place else ''}{cause}\n  help: {cure}", place, cause, cure
