"""Runs calls at set times, on as many threads as are in use at once.

A call may hang for good on a dead mount. So no call waits long for another, and the threads are daemons,
which those of `concurrent.futures` are not: its pool would keep the process from exiting.
"""

import heapq
import itertools
import threading
import time
from collections.abc import Callable

SPARE = 2
PATIENCE = 0.005
"""Quick calls share one thread. Another joins in only when no call has begun for this many seconds."""


class Workers:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._calls: list[tuple[float, int, Callable[[], None]]] = []
        self._serial = itertools.count()
        self._idle = 0
        self._last_begun = 0.0
        self._closed = False

    def call_at(self, when: float, call: Callable[[], None]) -> None:
        """Make `call` once `time.monotonic()` reaches `when`."""
        with self._changed:
            heapq.heappush(self._calls, (when, next(self._serial), call))
            self._keep_one_idle()
            if self._calls[0][2] is call:
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _keep_one_idle(self) -> None:
        if not self._idle and not self._closed:
            self._idle += 1
            threading.Thread(target=self._work, name="sensor", daemon=True).start()

    def _work(self) -> None:
        call = self._await_call()
        while call:
            call()
            with self._changed:
                call = self._due_call()
                if not call and self._idle < SPARE:
                    self._idle += 1
                    call = self._await_call()

    def _due_call(self) -> Callable[[], None] | None:
        now = time.monotonic()
        if self._closed or not self._calls or self._calls[0][0] > now:
            return None
        self._last_begun = now
        return heapq.heappop(self._calls)[2]

    def _await_call(self) -> Callable[[], None] | None:
        with self._changed:
            while not self._closed:
                turn = self._last_begun + PATIENCE
                wait = max(self._calls[0][0], turn) - time.monotonic() if self._calls else None
                if wait is not None and wait <= 0:
                    self._idle -= 1
                    self._keep_one_idle()
                    return self._due_call()
                self._changed.wait(wait)
        return None
