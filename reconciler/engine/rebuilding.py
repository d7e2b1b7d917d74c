"""Deriving the indexes and timers from stored records, so that a rebuilt engine goes on as if it never stopped."""

from collections import deque

from reconciler.engine import book, gates, monitors, news, processes, slots, streams, watches
from reconciler.engine.archive import Snapshot
from reconciler.engine.runs import Stage
from reconciler.engine.state import State
from reconciler.engine.timers import Timer


def rebuild(state: State, snapshot: Snapshot) -> None:
    for run in snapshot.runs:
        state.past.keep(run)
    index_runs(state)
    for run in snapshot.runs:
        gates.arm(state, run)
        processes.arm_overrun(state, run)
    for order in snapshot.orders:
        book.file(state, order)
    for token in sorted(snapshot.tokens, key=lambda token: token.id):
        state.tokens.setdefault((token.job, token.key), deque()).append(token)
    for event in sorted(snapshot.events, key=lambda event: event.id):
        news.stand(state, event)
    for job in snapshot.jobs:
        if job.recheck_at:
            state.live_timers.set(job.recheck_at, Timer.WINDOW, job.name)
    for sensor in snapshot.sensors:
        watches.arm_tick(state, sensor)
    monitors.arm_all(state)


def index_runs(state: State) -> None:
    newly_queued = list(state.newly_queued)
    for index in (state.admitted, state.behind, state.queues, state.busy, state.pooled, state.open_streams):
        index.clear()
    for run in sorted(state.past.unfinished(), key=lambda run: run.arrival):
        if run.admitted:
            slots.admit(state, run)
        if run.has_slots:
            slots.take(state, run)
        if run.stage is Stage.OVERLAP:
            slots.fall_behind(state, run)
        elif run.stage is Stage.QUEUE:
            slots.enqueue(state, run)
        elif run.stage is Stage.FLOW:
            streams.open_flow(state, run)
        elif run.stage is Stage.WATCH and watches.event_job(state, run)[1].event:
            state.event_watches.add(run.id)
    state.newly_queued = newly_queued
