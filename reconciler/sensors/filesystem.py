"""Facts about files and mounts that `os.stat` does not give."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

REMOTE = (
    "nfs",
    "cifs",
    "smb",
    "fuse",
    "macfuse",
    "afp",
    "afs",
    "webdav",
    "9p",
    "ceph",
    "lustre",
    "gpfs",
    "autofs",
)
AT_FDCWD, STATX_BTIME, STATX_SIZE, BTIME_OFFSET = -100, 0x800, 256, 80


@cache
def _statx() -> Any:
    return getattr(ctypes.CDLL(None), "statx", None)


def birth(path: str) -> int:
    """When a file was made, in nanoseconds, or 0 where that is not recorded.

    A new file often gets the inode of one just deleted, and only this tells the two apart.
    """
    if sys.platform == "darwin":
        return int(os.stat(path).st_birthtime * 1e9) if os.path.exists(path) else 0
    buffer = ctypes.create_string_buffer(STATX_SIZE)
    if not _statx() or _statx()(AT_FDCWD, os.fsencode(path), 0, STATX_BTIME, buffer):
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", buffer, BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", buffer)[0] & STATX_BTIME else 0


def nearest_directory(path: str) -> str:
    """The real path of `path`, or of its closest ancestor that exists."""
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return os.path.realpath(path)


def mount_of(path: str) -> str:
    path = nearest_directory(path)
    while not os.path.ismount(path):
        path = os.path.dirname(path)
    return path


def local_only(directories: Iterable[str]) -> list[str]:
    """Those of these real paths that are not on a network mount, found without touching any of them."""
    import psutil

    kinds = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}

    def local(path: str) -> bool:
        while path not in kinds and path != "/":
            path = os.path.dirname(path)
        return not kinds.get(path, "").startswith(REMOTE)

    return list(filter(local, directories))
