"""The scheduler's loop: sleep until something happens, step the engine, commit, and only then act."""

import logging
import os
import select
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from reconciler.engine.effects import Effect, Kill, Launch, Unwatch, Watch
from reconciler.engine.inputs import Ended, Health, Input
from reconciler.execution.executor import Executor
from reconciler.runtime.ledger import Ledger, Step, now
from reconciler.runtime.narration import Line, narrate, of_entry
from reconciler.runtime.notifier import Notifier
from reconciler.runtime.pulse import Pulse
from reconciler.runtime.secrecy import secret_names
from reconciler.runtime.upkeep import Upkeep
from reconciler.runtime.watcher import Offer, Watcher
from reconciler.sensors.hub import Hub
from reconciler.spec.catalog import Catalog
from reconciler.store.history import History
from reconciler.store.inbox import Application
from reconciler.store.store import Store, StoreError

LONGEST_SLEEP = 1.0
"""Sleeping is by the monotonic clock, so this bounds how late a jump of the wall clock is noticed."""
IDLE_BEFORE_UPKEEP = 0.2
FIRST_LOOK_SECONDS = 5.0
NO_AGENTS = "it is to run on an agent, and agents need a PostgreSQL store (--db)"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Host:
    """The spool and boot under which the stored launches were made."""

    identity: str


class Controller:
    def __init__(self, store: Store, watcher: Watcher, state: Path, tell: Callable[[Line], None]) -> None:
        """The caller must lead the store."""
        self.store, self.directory, self.tell = store, state, tell
        self.stopping = False
        self._pulse = Pulse(state)
        self._bell, self._button = os.pipe()
        for descriptor in (self._bell, self._button):
            os.set_blocking(descriptor, False)
        self._offers: deque[Offer] = deque(maxlen=1)
        self._inputs: list[Input] = []
        self._check_inbox = True
        self.watcher, self.root = watcher, watcher.root
        self.ledger = Ledger(store, self.root)
        self.engine = self.ledger.engine
        self.executor = Executor(state)
        self.hub = Hub(state, self.ring)
        self.notifier = Notifier(store.another(), self.root)
        self.upkeep = Upkeep(store, self.engine.state, state, self.hub)

    def ring(self) -> None:
        """Wake the loop, from any thread or a signal handler."""
        with suppress(OSError):
            os.write(self._button, b".")

    def stop(self) -> None:
        self.stopping = True
        self.ring()

    def _offer(self, offer: Offer) -> None:
        self._offers.append(offer)
        self.ring()

    def run(self, ready: Callable[[], None] = lambda: None) -> None:
        """Serve until `stop`. Jobs that are running go on, and the next scheduler collects them."""
        with ExitStack() as stack:
            for close in (self.executor.close, self.hub.close, self.watcher.stop):
                stack.callback(close)
            inbox_bell = self.store.backend.listen()
            self._first_look()
            self._recover()
            self._pass(first=True)
            self._act(effect for effect in self.engine.intended() if isinstance(effect, Watch))
            self.watcher.start(self._offer)
            self.notifier.start()
            ready()
            while not self.stopping:
                self._sleep(inbox_bell)
                self._pass()

    def _first_look(self) -> None:
        """Read the tree before anything is caught up, so that a fix made during an outage counts."""
        self._learn(self.engine.state.catalog)
        deadline, offer = time.monotonic() + FIRST_LOOK_SECONDS, self.watcher.look()
        while not (offer or self.stopping) and time.monotonic() < deadline:
            offer = self.watcher.look()
        self._offers.extend([offer] if offer else [])

    def _learn(self, catalog: Catalog) -> None:
        self.watcher.known = set(catalog.definitions)
        self.executor.hidden = secret_names(catalog)

    def _recover(self) -> None:
        self.executor.start()
        host, effects = self.store.record(Host), self.engine.intended()
        self._act(effect for effect in effects if isinstance(effect, Kill))
        for effect in effects:
            if isinstance(effect, Launch) and effect.agent:
                self._act([effect])
            elif isinstance(effect, Launch):
                self.executor.recover(effect, self.root, host.identity if host else None)
        self.executor.prune()
        # Not before: until the old launches are judged, the old identity is what shows that we rebooted.
        with self.store.writing():
            self.store.set_record(Host, Host(self.executor.identity))
        self.engine.resume(now())

    def _sleep(self, inbox_bell: int) -> None:
        pause = min(LONGEST_SLEEP, (self.engine.next_wake() - now()).total_seconds())
        if self._inputs or self._offers or self._check_inbox:
            pause = 0
        descriptors = [self._bell, inbox_bell, self.executor.fileno()]
        first = min(pause, 0.01 if self.upkeep.pruning else IDLE_BEFORE_UPKEEP)
        woken = select.select(descriptors, [], [], max(0, first))[0]
        if not woken and pause > first:
            self._keep_up()
            pause = min(pause - first, (self.engine.next_wake() - now()).total_seconds())
            woken = select.select(descriptors, [], [], 0 if self.upkeep.pruning else max(0, pause))[0]
            self._check_inbox |= not woken
        if self._bell in woken:
            os.read(self._bell, 65_536)
        if inbox_bell in woken:
            self.store.backend.heard()
            self._check_inbox = True

    def _keep_up(self) -> None:
        try:
            for entry in self.upkeep.do_a_little():
                self.tell(of_entry(entry))
        except (StoreError, OSError) as error:
            logger.warning("housekeeping is put off: %s", error)

    def _pass(self, first: bool = False) -> None:
        endings, batches = self.executor.collect(), self.hub.take()
        inputs: list[Input] = [*self._inputs, *endings, *(each for batch in batches for each in batch.inputs)]
        self._inputs = []
        tree: Offer | Application | None = None
        if self._check_inbox:
            requests, tree, self._check_inbox = self.ledger.read_inbox()
            inputs += requests
        if not tree and self._offers:
            tree = self._offers.popleft()
        # After an outage, nothing is caught up until all that operators did meanwhile is known.
        step = self.ledger.step(inputs, not (first and self._check_inbox), tree, thorough=first)
        step.positions = [(batch.watch, batch.positions) for batch in batches]
        if not self._commit(step):
            return
        changes = step.changes
        if step.decision:
            self._learn(self.engine.state.catalog)
        self._act(changes.effects)
        self.executor.forget(ending.id for ending in endings)
        self.hub.stored(batches)
        if changes.notices:
            self.notifier.wake()
        for line in narrate(changes, self.engine.state.now):
            self.tell(line)
        self._pulse.beat()
        if first and self._check_inbox:
            self._pass(first=True)

    def _commit(self, step: Step) -> bool:
        """Try until it is stored, since nothing may happen before that. False if told to stop first."""
        complaint = None
        while True:
            try:
                self.ledger.commit(step)
            except StoreError as error:
                if str(error) != complaint:
                    logger.warning("%s; nothing starts until it can be written", complaint := str(error))
                if self.stopping:
                    return False
                time.sleep(0.5)
            else:
                if complaint:
                    logger.warning("the store can be written again")
                return True

    def _act(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            match effect:
                case Launch(agent=None):
                    self.executor.launch(effect, self.root)
                case Kill(agent=None):
                    self.executor.kill(effect.id)
                case Watch(agent=None):
                    self.hub.watch(effect, self.root, History(self.store).position(effect.id))
                case Unwatch(agent=None):
                    self.hub.unwatch(effect.id)
                case Launch():
                    self._inputs.append(Ended(now(), effect.id, None, error=NO_AGENTS))
                case Watch():
                    self._inputs.append(Health(now(), effect.id, NO_AGENTS))
