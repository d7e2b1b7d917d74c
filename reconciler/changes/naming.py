"""Names across a change: what the base's jobs are called afterwards, and several names in a sentence."""

from collections.abc import Sequence

from reconciler.engine.revising import renames
from reconciler.spec.catalog import Catalog


class Renames:
    def __init__(self, before: Catalog, after: Catalog) -> None:
        self._moves = dict(renames(before, after))

    def __call__(self, key: str) -> str:
        """The new name of a job, a `stream.job` or a stream's event. Anything else stays as it is."""
        if not self._moves:
            return key
        prefix = "stream:" if key.startswith("stream:") else ""
        owner, dot, step = key.removeprefix(prefix).partition(".")
        name = self._moves.get(owner, owner) + dot + step
        return prefix + (self._moves.get(name, name) if dot else name)


def owner(job: str) -> str:
    """The top-level job or stream that a job belongs to."""
    return job.partition(".")[0]


def few(names: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c and 12 more"."""
    shown = [*names[: most - 1], f"{len(names) - most + 1:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
