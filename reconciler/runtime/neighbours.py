"""Who else a system counts on, agents and other systems, and which of them are not there."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from reconciler.spec.catalog import Catalog
from reconciler.spec.conditions import Expression, terms
from reconciler.spec.jobs import Stream, Task
from reconciler.store import revisions, systems
from reconciler.store.store import Store


@dataclass(frozen=True)
class AgentView:
    name: str
    groups: list[str]
    slots: int
    host: str | None
    last_seen: dt.datetime | None
    missing: bool


def agents_of(store: Store) -> list[AgentView]:
    """The agents that are defined. With a SQLite store, all are missing."""
    agents, present = revisions.catalog(store, ("Agent",)).agents, {}
    if agents and store.backend.shared:
        from reconciler.store.roster import presence

        present = presence(store)
    views = []
    for name, agent in sorted(agents.items()):
        host, seen, missing = present.get(name, (None, None, True))
        last_seen = dt.datetime.fromtimestamp(seen, dt.UTC) if seen else None
        views.append(AgentView(name, list(agent.groups), agent.slots, host, last_seen, missing))
    return views


def _conditions(catalog: Catalog) -> Iterator[Expression | None]:
    for work in catalog.work.values():
        yield work.after
        if isinstance(work, Stream):
            yield work.succeeds_if
        elif isinstance(work, Task):
            yield from (rule.if_ for rule in work.out)


def foreign_jobs(catalog: Catalog) -> set[str]:
    """The jobs of other systems that conditions name, as `x@system` or `user:x@system`."""
    conditions = filter(None, _conditions(catalog))
    return {term.subject(None).key for each in conditions for term in terms(each) if term.system}


def missing_systems(store: Store, catalog: Catalog) -> list[str]:
    """The systems that conditions name, and that the database does not have."""
    named = {key.partition("@")[2] for key in foreign_jobs(catalog)}
    return sorted(named - systems.uids(store.backend).keys()) if named else []
