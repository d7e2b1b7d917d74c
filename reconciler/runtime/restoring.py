"""Going back to a backup without doing anything twice.

A backup knows nothing of what ran after it, and a scheduler would catch all that up. So the copy is first made
to start nothing unasked, and only then put in place.
"""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

from reconciler.engine.commands import Control
from reconciler.engine.records import Clock, JobState
from reconciler.engine.runs import SCHEDULED
from reconciler.errors import ReconcilerError
from reconciler.execution.logs import newest_logged
from reconciler.execution.spool import Spool
from reconciler.runtime.client import request
from reconciler.runtime.ledger import Ledger
from reconciler.store import backup
from reconciler.store.store import Store, open_store


@dataclass(frozen=True)
class Restored:
    as_of: dt.datetime
    """The last moment at which the backup recorded anything."""
    starts_not_made: int
    unfinished: int
    held_before: list[str]
    replaced: str | None
    """The directory to which the former store has moved."""


def restore(file: Path, state: Path, who: str) -> Restored:
    spool = Spool(state / "spool")
    with backup.staged(file, state) as stage:
        store = open_store(stage)
        try:
            if not (clock := store.record(Clock)):
                raise ReconcilerError(f"'{file}' cannot be restored: no definitions were ever applied to it")
            as_of, held = clock.now, [job.name for job in store.records(JobState) if job.hold]
            # A new run must not take the number, and with it the log or the result, of one that is forgotten.
            clock.last_run = max(clock.last_run, newest_logged(state), spool.newest_run())
            with store.writing():
                store.set_record(Clock, clock)
            request(store, stage, Control("hold", all=True), who, f"restored from {file.name}")
            passed, unfinished = _pass_over_the_gap(store)
        finally:
            store.close()
        spool.disown()
        replaced = backup.swap(stage, state)
    return Restored(as_of, passed, unfinished, held, str(replaced) if replaced else None)


def _pass_over_the_gap(store: Store) -> tuple[int, int]:
    """Record each start since the backup as held or missed now, so that no early `release` sets them off."""
    ledger = Ledger(store)
    last_run = ledger.engine.state.clock.last_run
    step = ledger.step([], live=True)
    ledger.commit(step)
    passed = sum(run.id > last_run and run.cause in SCHEDULED for run in step.changes.runs.values())
    return passed, len(ledger.engine.state.past.unfinished())
