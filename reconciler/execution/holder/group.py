"""Ending a whole process group: TERM, a grace, then KILL."""

import os
import signal
import time

LAST_WAIT = 2.0
"""How long a group may take to vanish after KILL. What is left then is stuck in the kernel, or not ours."""


class Stopping:
    def __init__(self, group: int, grace: float) -> None:
        self._group = group
        self._kill_at = time.monotonic() + grace
        self._killed = False
        self._signal(signal.SIGTERM)
        self._signal(signal.SIGCONT)  # a stopped process would not see the TERM

    def advance(self) -> bool:
        """Send KILL if it is due. True once there is nothing more to wait for."""
        now = time.monotonic()
        if now >= self._kill_at and not self._killed:
            self._killed, self._kill_at = True, now
            self._signal(signal.SIGKILL)
        return not self._signal(0) or now >= self._kill_at + LAST_WAIT

    def _signal(self, number: int) -> bool:
        try:
            os.killpg(self._group, number)
        except (ProcessLookupError, PermissionError):  # macOS answers the latter for a group of zombies
            return False
        return True
