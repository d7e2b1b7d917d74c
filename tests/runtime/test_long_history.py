"""What the engine asks of the past costs no more for the runs of other jobs. Work is counted in SQLite's steps."""

import datetime as dt

from benchmarks.filling import fill
from reconciler.store.history import History
from reconciler.store.store import open_store

NOW = dt.datetime.now(dt.UTC)
QUESTIONS = {
    "run": lambda past: past.run(0),
    "latest": lambda past: past.runs("quiet", None, 1),
    "latest of a day": lambda past: past.runs("quiet", NOW.date(), 1),
    "all of a day": lambda past: past.runs("quiet", NOW.date(), None),
    "children": lambda past: past.children(1),
    "last ran": lambda past: past.last_ran("quiet", NOW.date()),
    "unfinished": lambda past: past.unfinished(),
    "orders of a day": lambda past: past.orders_of(NOW.date()),
    "open orders": lambda past: past.open_orders(),
    "snapshot": lambda past: past.snapshot(NOW),
}


def steps(store, question):
    counted = []
    store.connection.connection.driver_connection.set_progress_handler(lambda: counted.append(1), 1)
    question(History(store))
    return len(counted)


def test_no_question_reads_all_of_history(project):
    project.write("{kind: Job, name: busy, command: 'true'}\n---\n{kind: Job, name: quiet, command: 'true'}")
    project.cli("apply")
    state, runs = project.root / ".reconciler", 2000
    fill(state, ["busy"], runs)
    store = open_store(state)
    assert steps(store, History.search) > runs
    assert [name for name, question in QUESTIONS.items() if steps(store, question) >= runs] == []
    store.close()
