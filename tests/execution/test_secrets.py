import itertools
import os
import random

import pytest

from reconciler.errors import ReconcilerError
from reconciler.execution.holder.masking import Masker
from reconciler.execution.secrets import resolve
from reconciler.spec.base import Secret


@pytest.mark.parametrize(
    ("data", "value"),
    [(b"pw", "pw"), (b"pw\n", "pw"), (b"\xef\xbb\xbfpw\r\n", "pw"), (b" p\nw\n\n", " p\nw\n")],
)
def test_a_file_loses_one_line_ending(tmp_path, monkeypatch, data, value):
    (tmp_path / "key").write_bytes(data)
    assert resolve(Secret(from_file="key"), tmp_path) == value
    monkeypatch.chdir(tmp_path)
    assert resolve(Secret(from_file="key")) == value


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (os.mkdir, "Is a directory"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_bytes(b"\xff"), "not UTF-8"),
        (lambda path: path.write_bytes(b"x" * 70_000), "larger than 64 KiB"),
    ],
)
def test_a_file_that_is_no_secret(tmp_path, make, cause):
    make(tmp_path / "key")
    with pytest.raises(ReconcilerError, match=cause):
        resolve(Secret(from_file="key"), tmp_path)


def test_a_job_gets_its_secrets_and_the_disk_does_not(host, monkeypatch):
    monkeypatch.setenv("SOURCE", "hunter2")
    (host.root / "key").write_text("first-line\nsecond-line\n")
    command = 'printf "is hun"; sleep 0.1; echo ter2 ${#A}; echo $B; echo "T=<$A>" > "$RECONCILER_OUTPUT"'
    secrets = {"A": Secret(from_env="SOURCE"), "B": Secret(from_file="key")}
    assert host.run(command + "; printf hunt", secrets=secrets).output == {"T": "<***>"}
    assert host.log() == b"is *** 7\n*** ***\nhunt"
    assert not any(b"hunter2" in path.read_bytes() for path in host.state.rglob("*") if path.is_file())


def test_overlapping_secrets_leave_nothing_showing():
    assert Masker([b"abcd", b"cdef", b""]).feed(b"<abcdef>", last=True) == b"<***>"


def test_where_the_reads_cut_the_output_makes_no_difference():
    rng = random.Random(1)
    for _ in range(3000):
        secrets = [bytes(rng.choices(b"ab", k=rng.randint(1, 5))) for _ in range(rng.randint(1, 3))]
        data = bytes(rng.choices(b"aabbc", k=30))
        cuts = [0, *sorted(rng.choices(range(31), k=rng.randint(1, 20))), 30]
        masker = Masker(secrets)
        shown = b"".join(masker.feed(data[a:b]) for a, b in itertools.pairwise(cuts))
        shown += masker.feed(b"", last=True)
        assert shown == Masker(secrets).feed(data, last=True)
        assert not any(secret in shown for secret in secrets)
