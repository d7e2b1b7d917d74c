"""Queries for the dashboard, each of which costs about one page however long the history is."""

import datetime as dt
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from reconciler.engine.orders import Order
from reconciler.engine.records import Entry
from reconciler.engine.runs import Run
from reconciler.spec.status import Status
from reconciler.store.codec import decode
from reconciler.store.revisions import Revision
from reconciler.store.store import Store
from reconciler.store.tables import JOURNAL, ORDERS, REVISIONS, RUNS

Condition = sa.ColumnElement[bool]


class Outline(NamedTuple):
    """What the columns say of a run, without the cost of reading the rest."""

    id: int
    job: str
    status: str
    parent: int | None
    is_pass: bool
    order_id: str | None
    ended_at: float | None


def outlines(store: Store, day: dt.date) -> list[Outline]:
    query = sa.select(*(RUNS.c[name] for name in Outline._fields))
    return sorted(map(Outline._make, store.rows(query.where(store.mine(RUNS, RUNS.c.date == str(day))))))


def counts(store: Store, day: dt.date) -> dict[str, int]:
    """The runs of a business date, by status."""
    query = sa.select(RUNS.c.status, sa.func.count()).group_by(RUNS.c.status)
    rows = store.rows(query.where(store.mine(RUNS, RUNS.c.date == str(day), ~RUNS.c.is_pass)))
    return {row[0]: row[1] for row in rows}


def _runs(store: Store, *conditions: Condition, limit: int | None = None) -> list[Run]:
    query = sa.select(RUNS.c.job, RUNS.c.body).where(store.mine(RUNS, *conditions))
    # `id + 0` keeps SQLite on the index that the conditions choose.
    rows = store.rows(query.order_by((RUNS.c.id + 0).desc()).limit(limit))
    return [replace(decode(Run, body), job=job) for job, body in rows]


def runs_numbered(store: Store, ids: Collection[int]) -> list[Run]:
    return _runs(store, RUNS.c.id.in_(ids))


def runs_between(store: Store, low: int, high: int, status: Status, limit: int) -> list[Run]:
    """Newest first, those of one status with ids from `low` up to `high`: no index has the status."""
    ids = sa.select(RUNS.c.id).order_by(RUNS.c.id.desc()).limit(limit)
    where = store.mine(RUNS, RUNS.c.id.between(low, high - 1), RUNS.c.status == status.value, ~RUNS.c.is_pass)
    return runs_numbered(store, [id for (id,) in store.rows(ids.where(where))])


def last_failures(
    store: Store, since: dt.datetime, statuses: Collection[Status], limit: int
) -> tuple[list[tuple[Run, int]], int]:
    """Of each job the latest run that ended so and was not rerun, with how many did; and how many jobs."""
    chosen = RUNS.c.status.in_([status.value for status in statuses]), ~RUNS.c.is_pass
    recent = RUNS.c.ended_at >= since.timestamp(), ~RUNS.c.body.contains('"replaced_by":', autoescape=True)
    by_job: dict[str, list[int]] = {}
    for job, id in store.rows(sa.select(RUNS.c.job, RUNS.c.id).where(store.mine(RUNS, *chosen, *recent))):
        by_job.setdefault(job, []).append(id)
    newest = sorted(map(max, by_job.values()))[-limit:]
    return [(run, len(by_job.get(run.job, ()))) for run in runs_numbered(store, newest)], len(by_job)


def _orders(store: Store, *conditions: Condition) -> list[Order]:
    rows = store.rows(sa.select(ORDERS.c.body).where(store.mine(ORDERS, *conditions)))
    return sorted((decode(Order, body) for (body,) in rows), key=lambda order: (order.due, order.id))


def orders_for(store: Store, target: str, since: dt.date) -> list[Order]:
    """An order keeps its id when its job is renamed, so only its body can tell whose it is."""
    mentions = ORDERS.c.body.contains(f'"target":"{target}"', autoescape=True)
    return [order for order in _orders(store, ORDERS.c.date >= str(since), mentions) if order.target == target]


def open_orders_until(store: Store, day: dt.date) -> list[Order]:
    return _orders(store, ORDERS.c.due.is_not(None), ORDERS.c.date + "" <= str(day))


def stalled_orders(store: Store, before: dt.datetime) -> list[Order]:
    """Those due by then that will not start unless someone resumes or submits them."""
    body = ORDERS.c.body
    stalled = body.contains('"suspended":true') | ~body.contains('"submitted":true')
    orders = _orders(store, ORDERS.c.due < before.timestamp(), stalled)
    return [order for order in orders if order.suspended or not order.submitted]


def entries(
    store: Store,
    limit: int,
    offset: int = 0,
    *,
    kinds: Sequence[str] = (),
    since: dt.datetime | None = None,
    day: dt.date | None = None,
    text: str = "",
    by_operators: bool = False,
) -> list[Entry]:
    """Lines of the journal, newest first."""
    query = sa.select(JOURNAL.c.subject, JOURNAL.c.body).where(store.mine(JOURNAL))
    query = query.where(JOURNAL.c.kind.in_(kinds)) if kinds else query
    query = query.where(JOURNAL.c.at >= since.timestamp()) if since else query
    query = query.where(JOURNAL.c.date == str(day)) if day else query
    query = query.where(JOURNAL.c.body.icontains(text, autoescape=True)) if text else query
    query = query.where(JOURNAL.c.who.not_in(("", "serve"))) if by_operators else query
    rows = store.rows(query.order_by(JOURNAL.c.at.desc(), JOURNAL.c.id.desc()).limit(limit).offset(offset))
    return [replace(decode(Entry, body), subject=subject) for subject, body in rows]


def last_action(store: Store) -> int:
    """A number that changes when an operator acts or a revision is applied."""
    query = sa.select(JOURNAL.c.id).where(store.mine(JOURNAL, JOURNAL.c.who != ""))
    return max((id for (id,) in store.rows(query.order_by(JOURNAL.c.at.desc()).limit(1))), default=0)


def revisions_from(store: Store, newest: int, limit: int) -> list[Revision]:
    query = sa.select(REVISIONS.c.body).where(store.mine(REVISIONS, REVISIONS.c.id <= newest))
    rows = store.rows(query.order_by(REVISIONS.c.id.desc()).limit(limit))
    return [decode(Revision, body) for (body,) in rows]
