"""What a page is made from: one connection to the store, and the definitions, kept until the next revision."""

from pathlib import Path

from reconciler.engine.records import Clock
from reconciler.runtime.ledger import now
from reconciler.spec.catalog import Catalog
from reconciler.store import revisions
from reconciler.store.history import History
from reconciler.store.store import Store
from reconciler.timing.clock import period_of
from reconciler.timing.timetable import Timetable


class Estate:
    def __init__(self, store: Store, state: Path) -> None:
        self.store, self.state = store, state
        self.history = History(store)
        self.catalog = Catalog()
        self.origin = revisions.Origin(".")
        self.timetable = Timetable(self.catalog)
        self.revision = 0
        self.refresh()

    def refresh(self) -> None:
        self.now = now()
        self.clock = self.store.record(Clock) or Clock(self.now, self.now.date())
        if self.clock.revision != self.revision:
            with self.store.reading():
                self.catalog, applied = revisions.catalog(self.store), revisions.applied(self.store)
            self.timetable = Timetable(self.catalog)
            self.origin, self.revision = applied.origin if applied else self.origin, self.clock.revision
        self.settings = self.catalog.settings
        self.period = period_of(self.now, self.settings)
