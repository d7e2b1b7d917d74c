"""Stream runs: opening one, starting its jobs as their conditions hold, and its end or expiry."""

import datetime as dt
from collections.abc import Iterable

from reconciler.engine import gates
from reconciler.engine.ending import finish
from reconciler.engine.prospects import Prospects
from reconciler.engine.records import Event
from reconciler.engine.runs import Cause, Run, Stage
from reconciler.engine.state import State
from reconciler.engine.timers import Timer
from reconciler.engine.truth import View, branch
from reconciler.engine.wiring import subjects
from reconciler.spec.jobs import Step, Stream
from reconciler.spec.parameters import bind
from reconciler.spec.status import FAILURE, Status


def open_flow(state: State, run: Run) -> None:
    """Make a stream run listen. This also serves when one is reopened, or the engine rebuilt."""
    run.stage = Stage.FLOW
    flow = state.flow(run.job, run.definition)
    for key in flow.listeners:
        state.open_streams.setdefault(key, set()).add(run.id)
    if (until := _kept_until(state, run)) and until > state.now:
        state.timers.set(until, Timer.EXPIRY, run.id)


def step_run(state: State, run: Run, step: str) -> Run:
    kind = gates.kind_of(state.flow(run.job, run.definition).steps[step])
    return gates.child_run(state, run, f"{run.job}.{step}", kind, Cause.STEP, step)


def advance(state: State, run: Run, steps: Iterable[str] | None = None) -> None:
    """Start those of `steps` (default all) whose conditions hold."""
    if run.stage is not Stage.FLOW or run.cancelling:
        return
    prospects = Prospects(state, run)
    for step in prospects.flow.steps if steps is None else steps:
        if prospects.is_waiting(step) and (met := prospects.met(step)) is not None:
            child = step_run(state, run, step)
            gates.follow(state, child, prospects.view.facts(met))
            gates.begin(state, child)
            prospects = Prospects(state, run)


def hear(state: State, key: str, within: Run | None, event: Event | None = None) -> None:
    """Tell the open stream runs of a status or an event, which may have come from `within` one of them."""
    for id in sorted(state.open_streams.get(key, ())):
        run = state.past.held[id]
        flow = state.flow(run.job, run.definition)
        unseen = event is not None and run.job in event.unseen_by
        if not unseen and (run is within or key in flow.outside or (event and event.foreign)):
            advance(state, run, flow.listeners[key])


def forget(state: State, event: Event) -> None:
    """Take an event that was deleted from outside a stream out of that stream's open runs."""
    stream, _, name = event.name.partition(".")
    for run in state.past.unfinished(stream):
        if name in run.events:
            del run.events[name]
            state.past.touch(run)


def settle(state: State, run: Run) -> None:
    """Once all news is heard: start the jobs that waited for a sibling's answer, or end the run."""
    if run.stage is not Stage.FLOW:
        return
    advance(state, run, state.flow(run.job, run.definition).patient)
    children = state.past.children(run.id).values()
    if state.agenda or not all(child.final for child in children):
        return
    if run.cancelling:
        _end(state, run, Status.CANCELLED, run.note)
    elif not Prospects(state, run).awaits_outside():
        _end(state, run, *_verdict(state, run))


def _named(state: State, run: Run, statuses: Iterable[Status]) -> str:
    children = state.past.children(run.id)
    return ", ".join(sorted(str(step) for step, child in children.items() if child.status in statuses))


def _verdict(state: State, run: Run) -> tuple[Status, str]:
    condition = state.flow(run.job, run.definition).stream.succeeds_if
    if condition:
        met = branch(condition, View.inside(state, run).holds)
        return (Status.SUCCEEDED, "") if met else (Status.FAILED, f"succeeds_if does not hold: {condition}")
    return _bad_news(state, run) or (Status.SUCCEEDED, "")


def _bad_news(state: State, run: Run) -> tuple[Status, str] | None:
    if failed := _named(state, run, FAILURE):
        return Status.FAILED, f"{failed} failed"
    unmet = _named(state, run, [Status.UNMET])
    return (Status.UNMET, f"{unmet} never started") if unmet else None


def _end(state: State, run: Run, status: Status, note: str) -> None:
    children = sorted(state.past.children(run.id).values(), key=lambda child: child.id)
    run.output = {key: value for child in children for key, value in child.output.items()}
    finish(state, run, status, note)


def _kept_until(state: State, run: Run) -> dt.datetime | None:
    keep_open = state.flow(run.job, run.definition).stream.keep_open
    return run.started_at + keep_open if keep_open and run.started_at else None


def expire(state: State, run: Run, turning: bool) -> None:
    """End a stream run that is only waiting, at the turn of the period or at the end of its `keep_open`."""
    if run.stage is not Stage.FLOW:
        return
    until = _kept_until(state, run)
    if (until and until > state.now) or not (turning or run.passed_a_turn):
        run.passed_a_turn = run.passed_a_turn or turning
        state.past.touch(run)
        return
    prospects = Prospects(state, run)
    unfinished = [child for child in prospects.children.values() if not child.final]
    if any(child.started_at or not state.holder(child.job) or child.process for child in unfinished):
        return
    waiting = [step_run(state, run, step) for step in sorted(prospects.possible)]
    for child in sorted([*unfinished, *waiting], key=lambda child: child.id):
        finish(state, child, Status.UNMET, "its stream run expired")
    _end(state, run, *(_bad_news(state, run) or (Status.UNMET, "it expired")))


def open_if_called_for(state: State, name: str, day: dt.date, isolated: bool = False) -> None:
    """Open the period's one run of a stream that nothing starts, once a job that waits for the outside can."""
    stream, period = state.catalog.streams[name], state.clock.period
    if isolated:
        opened = any(run.cause is Cause.REACTION for run in state.past.runs(name, day))
    else:
        opened = name in state.jobs and state.jobs[name].opened == period
    if opened or (state.holder(name) and not gates.omit_for(state, name, day)):
        return
    view = View(state, day, isolated, stream=name)
    conditions = [stream.jobs[step].after for step in state.wiring.self_opening[name]]
    if state.timetable.selects(stream.days, day if isolated else period) and any(
        after and branch(after, view.holds) for after in conditions
    ):
        if not isolated:
            state.job(name).opened = period
        run = gates.new_run(state, name, Cause.REACTION, day)
        run.isolated = isolated
        gates.begin(state, run)


def hear_as_opener(state: State, name: str, key: str, day: dt.date, isolated: bool) -> None:
    """A run for another date opens a stream only through a dated test."""
    jobs = state.catalog.streams[name].jobs.values()
    if not isolated or any(s.key == key and s.day == 0 for job in jobs for _, s in subjects(job.after, name)):
        open_if_called_for(state, name, day, isolated)


def call(state: State, run: Run) -> None:
    """Start the stream that a step stands for."""
    step = state.work(run)
    assert isinstance(step, Step) and step.stream
    inner = state.definition(run.pinned[step.stream]).spec
    assert isinstance(inner, Stream)
    try:
        variables = bind(inner.parameters, run.variables)
    except ValueError as error:
        finish(state, run, Status.FAILED, f"stream {step.stream}: {error}")
        return
    run.stage = Stage.CHILD
    child = gates.child_run(state, run, step.stream, gates.kind_of(inner), Cause.CALL, None)
    child.definition, child.variables = run.pinned[step.stream], variables
    gates.begin(state, child)
