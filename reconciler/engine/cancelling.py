"""Stopping a run, and all that runs inside it."""

from reconciler.engine.effects import Kill
from reconciler.engine.ending import finish
from reconciler.engine.runs import Run, Stage
from reconciler.engine.state import State
from reconciler.spec.status import Status


def cancel(state: State, run: Run, note: str) -> None:
    children = state.past.children(run.id).values() if run.stage in (Stage.FLOW, Stage.CHILD) else ()
    unfinished = sorted((child for child in children if not child.final), key=lambda child: -child.id)
    if not (run.process or unfinished):
        finish(state, run, Status.CANCELLED, note)
        return
    run.cancelling, run.note = True, note
    state.past.touch(run)
    if run.process:
        state.changes.effects.append(Kill(run.launch_id, state.work(run).agent))
    for child in unfinished:
        cancel(state, child, note)
