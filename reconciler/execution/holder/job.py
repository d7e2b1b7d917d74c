"""One claimed launch inside the holder, from its start to its result."""

import os
import subprocess
import time
from contextlib import suppress

from . import output, record, spawn
from .group import Stopping
from .log import Log
from .record import Claim, Process, Result
from .spawn import CannotStart
from .wire import Request

CHUNK = 64 << 10
MOST_IN_A_PIPE = 1 << 20


class Job:
    def __init__(self, id: str, request: Request, record_fd: int) -> None:
        self.id = id
        self.record_fd = record_fd
        self.pipe: int | None = None
        self.code: int | None = None
        self.stopping: Stopping | None = None
        self.deadline = None if request.timeout is None else time.monotonic() + request.timeout
        self._request = request
        self._log: Log | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._output = ""
        self._owner: tuple[int, int] | None = None
        self._timed_out = False

    def start(self, spool: str, boot: str) -> int:
        """Give the pid, or raise CannotStart."""
        request = self._request
        try:
            self._log = Log(request.log, request.secrets)
        except OSError as error:
            raise CannotStart(f"cannot write the log '{request.log}': {error.strerror}") from None
        if request.refusal:
            raise CannotStart(request.refusal)
        user = spawn.account(request.user)
        if user and spawn.is_other(user):
            if os.geteuid() != 0:
                raise CannotStart(spawn.not_permitted(user))
            self._owner = user.pw_uid, user.pw_gid
        self._output = output.shared_path() if self._owner else f"{spool}/{self.id}{record.OUTPUT}"
        try:
            record.append(
                self.record_fd, Claim(request.job, boot, self._output, self.deadline, request.grace)
            )
            output.create(self._output, self._owner)
            self.pipe, write_end = os.pipe()
        except OSError as error:
            raise CannotStart(f"cannot write to '{error.filename or spool}': {error.strerror}") from None
        try:
            os.set_blocking(self.pipe, False)
            self._process = spawn.spawn(request, user, self._output, write_end)
        finally:
            os.close(write_end)
        with suppress(OSError):  # needed only if we die, and then the process can be searched for
            record.append(self.record_fd, Process(self._process.pid, record.process_clock()))
        return self._process.pid

    def refuse(self, reason: str) -> Result:
        if self._log:
            self._log.note(f"not started: {reason}")
        output.remove(self._output)
        self.close_streams()
        return Result(time.time(), error=reason)

    def pump(self, most: int = CHUNK) -> bool:
        """Move waiting output to the log. False once every writer has closed the pipe."""
        assert self.pipe is not None and self._log
        with suppress(BlockingIOError):
            while most > 0:
                chunk = os.read(self.pipe, CHUNK)
                self._log.write(chunk, last=not chunk)
                if not chunk:
                    return False
                most -= len(chunk)
        return True

    def stop(self, timed_out: bool = False) -> None:
        if self._process and not self.stopping:
            self._timed_out = timed_out
            self.stopping = Stopping(self._process.pid, self._request.grace)

    def exited(self, status: int) -> None:
        assert self._process
        self._process.returncode = code = os.waitstatus_to_exitcode(status)
        self.code = code if code >= 0 else 128 - code

    def conclude(self) -> Result:
        assert self._log
        at, log = time.time(), self._log
        log.flush()
        if self._timed_out:
            log.note(f"timed out after {self._request.timeout:g}s")
        uid = self._owner[0] if self._owner else None
        values = output.read(self._output, uid, self._request.secrets, log.note)
        output.remove(self._output)
        return Result(at, self.code, self._timed_out, None, values, log.error)

    def close_pipe(self) -> None:
        if self.pipe is not None:
            os.close(self.pipe)
            self.pipe = None

    def close_streams(self) -> None:
        self.close_pipe()
        if self._log:
            self._log.close()
            self._log = None
