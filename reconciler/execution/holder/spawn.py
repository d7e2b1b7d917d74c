"""Starting a job's process, as its user and in its directory, or saying plainly why that cannot be done."""

import errno
import os
import pwd
import subprocess

from .wire import Request


class CannotStart(Exception):
    """The message becomes the run's error."""


def account(user: str | None) -> pwd.struct_passwd | None:
    if user is None:
        return None
    try:
        found = pwd.getpwuid(int(user)) if user.isdecimal() else pwd.getpwnam(user)
    except (KeyError, ValueError, OverflowError):
        raise CannotStart(f"the user '{user}' does not exist on this host") from None
    return found


def is_other(user: pwd.struct_passwd) -> bool:
    return user.pw_uid != os.geteuid()


def spawn(
    request: Request, user: pwd.struct_passwd | None, output: str, pipe: int
) -> subprocess.Popen[bytes]:
    """Start the process as the leader of a new session, printing into `pipe`."""
    directory = _directory(request, user)
    env = {
        **(request.inherited or {}),
        **(_login(user) if user else {}),
        b"PWD": os.fsencode(directory),
        **(request.env or {}),
        b"RECONCILER_OUTPUT": os.fsencode(output),
    }
    other = user if user and is_other(user) else None
    try:
        return subprocess.Popen(
            request.argv,
            env=env,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
            user=other.pw_uid if other else None,
            group=other.pw_gid if other else None,
            extra_groups=os.getgrouplist(other.pw_name, other.pw_gid) if other else None,
            # Popen enters `cwd` before it drops our rights, and `preexec_fn` runs after.
            cwd=None if other else directory,
            preexec_fn=(lambda: os.chdir(directory)) if other else None,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise CannotStart(_explain(error, request, directory, other)) from None


def _directory(request: Request, user: pwd.struct_passwd | None) -> str:
    directory = request.directory
    if not directory:
        return request.root
    if user and directory.partition("/")[0] == "~":
        directory = user.pw_dir + directory[1:]
    return os.path.join(request.root, os.path.expanduser(directory))


def _login(user: pwd.struct_passwd) -> dict[bytes, bytes]:
    name = os.fsencode(user.pw_name)
    return {b"HOME": os.fsencode(user.pw_dir), b"USER": name, b"LOGNAME": name}


def _explain(error: Exception, request: Request, directory: str, other: pwd.struct_passwd | None) -> str:
    program = os.fsdecode(request.argv[0])
    if other and isinstance(error, OSError) and error.errno == errno.EPERM:
        return not_permitted(other)
    if not os.path.exists(directory):
        return f"the directory '{directory}' does not exist"
    if not isinstance(error, OSError):
        return f"the user '{request.user}' cannot enter the directory '{directory}'"
    if not os.path.isdir(directory) or not os.access(directory, os.X_OK):
        return f"cannot enter the directory '{directory}': {error.strerror}"
    if error.errno == errno.ENOENT and "/" in program and os.path.exists(os.path.join(directory, program)):
        return f"the interpreter in the #! line of '{program}' was not found; check its line endings too"
    if error.errno == errno.ENOENT:
        return f"the program '{program}' was not found"
    if error.errno == errno.E2BIG:
        return f"cannot run '{program}': its arguments or environment are too large"
    return f"cannot run '{program}': {error.strerror}"


def not_permitted(user: pwd.struct_passwd) -> str:
    return f"not permitted to run as the user '{user.pw_name}'; that takes a scheduler or agent run by root"
