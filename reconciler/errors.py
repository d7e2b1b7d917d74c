"""The errors that are not faults of ours, and so are shown without a traceback."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class ReconcilerError(Exception):
    """Bad input or a refused action. The message names the cause and, where it can, the next step."""


class Refused(ReconcilerError):
    """An operator's action that makes no sense now. Nothing was changed."""


class Unknown(Refused):
    """An action or question that names something which does not exist."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A hint to append to a message, or nothing when no choice is close."""
    folded = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), folded, n=1)
    return f"; did you mean '{folded[close[0]]}'?" if close else ""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ReconcilerError(
            f"this needs the '{extra}' extra, since '{error.name}' is not installed; "
            f"in a checkout of reconciler, run: pip install '.[{extra}]'"
        ) from error
