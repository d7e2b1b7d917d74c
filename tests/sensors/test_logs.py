import gzip
import subprocess
from datetime import UTC, datetime

import pytest

from reconciler.sensors.filesystem import birth
from reconciler.sensors.reader import VALUE_LIMIT
from tests.sensors.hosting import tick
from tests.sensors.servers import program

LOG = {"path": "app.log"}


@pytest.fixture
def log(tmp_path):
    return tmp_path / "app.log"


def write(path, text):
    tick()
    with path.open("ab") as file:
        file.write(text if isinstance(text, bytes) else text.encode())


def logrotate(log, *directives):
    tick()
    config = log.with_name("rotate.conf")
    config.write_text("\n".join([f"{log} {{", "rotate 9", *directives, "}"]))
    config.chmod(0o644)
    subprocess.run([program("logrotate"), "-f", "-s", log.with_name("rotate.state"), config], check=True)


def test_new_matching_lines_are_hits_with_their_groups(host, log):
    write(log, "ORDER 1 FAILED\n")
    host.watch(log=LOG | {"match": r"ORDER (?P<id>\d+) FAILED(?P<why>: .*)?"})
    write(log, "ORDER 2 ok\n12:00 ORDER 3 FAILED\n")
    host.expect("ID", 3)
    assert host.hits[0].info == {"PATH": str(log), "LINE": "12:00 ORDER 3 FAILED", "ID": "3", "WHY": ""}


def test_a_log_that_does_not_exist_yet_is_read_from_its_start(host):
    host.watch(log={"path": "later/app.log"})
    (host.root / "later").mkdir()
    write(host.root / "later/app.log", "first\n")
    host.expect("LINE", "first")
    assert host.errors() == [None]


def test_a_log_made_between_since_and_the_first_look_is_read_whole(host, log):
    since = datetime.now(UTC)
    write(log, "first\n")
    if not birth(str(log)):
        pytest.skip("this file system records no birth times")
    host.watch(log=LOG, since=since)
    host.expect("LINE", "first")


def test_a_half_written_line_waits_for_its_end(host, log):
    write(log, "old\nhal")
    host.watch(log=LOG)
    write(log, "f and")
    host.run_for(0.2)
    host.stop()
    host.start()
    write(log, " half\n")
    host.expect("LINE", "half and half")


@pytest.mark.parametrize("running", [True, False], ids=["watching", "down"])
@pytest.mark.parametrize(
    "how",
    [
        "create",
        "nocreate",
        "copytruncate",
        "create compress",
        "copytruncate compress",
        "create compress delaycompress",
    ],
)
def test_logrotate_loses_and_doubles_nothing(host, log, how, running):
    host.watch(log=LOG)
    write(log, "header\n")
    host.expect("LINE", "header")
    if not running:
        host.stop()
    lines = ["header"]
    for number in range(3):
        write(log, f"line {number}\n")
        if running and number:
            host.expect("LINE", *lines, f"line {number}")
        logrotate(log, *how.split())
        write(log, f"new {number}\n")
        lines += [f"line {number}", f"new {number}"]
    host.start()
    write(log, "end\n")
    host.expect("LINE", *lines, "end")


def test_a_writer_that_keeps_the_renamed_file_is_still_followed(host, log):
    write(log, "old\n")
    host.watch(log=LOG)
    rotated = log.rename(log.with_name("yesterday"))
    write(log, "new\n")
    host.expect("LINE", "new")
    host.stop()
    write(rotated, "late\n")
    host.start()
    host.expect("LINE", "new", "late")


def test_a_compressed_copy_with_a_new_time_is_not_read_again(host, log):
    host.watch(log=LOG)
    write(log, "one\n")
    host.expect("LINE", "one")
    tick()
    log.with_name("app.log.1.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    write(log, "two\n")
    host.expect("LINE", "one", "two")


def test_truncation_is_seen_though_the_log_has_grown_past_the_old_place(host, log):
    write(log, "old\n")
    host.watch(log=LOG)
    host.stop()
    log.write_text("a longer line\n")
    host.start()
    host.expect("LINE", "a longer line")


def test_the_hole_left_by_a_writer_that_does_not_append_is_passed_over(host, log):
    with log.open("wb", buffering=0) as writer:
        writer.write(b"old line\n" * 20_000)
        host.watch(log=LOG)
        log.write_bytes(b"")
        writer.write(b"new\n")
    host.expect("LINE", "new")


def test_a_log_replaced_by_a_longer_copy_is_not_read_anew(host, log):
    write(log, "old\n")
    host.watch(log=LOG)
    write(log.with_name("copy"), "old\nnew\n")
    log.with_name("copy").rename(log)
    host.expect("LINE", "new")


def test_a_log_whose_disk_is_away_at_a_restart_keeps_its_place(host, inbox):
    write(inbox / "app.log", "old\n")
    host.watch(log={"path": "in/app.log"})
    host.stop()
    inbox.rename(host.root / "away")
    host.start()
    host.until(lambda: len(host.health) == 2)
    (host.root / "away").rename(inbox)
    write(inbox / "app.log", "new\n")
    host.expect("LINE", "new")


def test_lines_as_other_systems_write_them(host, log):
    host.watch(log=LOG)
    write(log, b"\xef\xbb\xbfwindows\r\n\nnul\0 and \xff\n" + "é".encode() * 100_000 + b"\nend\n")
    host.expect("LINE", "windows", "", "nul and \ufffd", "é" * (VALUE_LIMIT // 2), "end")


def test_another_encoding(host, log):
    host.watch(log=LOG | {"encoding": "cp932", "match": "異常"})
    write(log, "正常終了\n異常終了\n".encode("cp932"))
    host.expect("LINE", "異常終了")


def test_another_path_starts_at_its_end(host, log):
    host.watch(log=LOG)
    write(log.with_name("other.log"), "old\n")
    host.watch(log={"path": "other.log"})
    write(log.with_name("other.log"), "new\n")
    host.expect("LINE", "new")


def test_a_directory_is_no_log(host, inbox):
    host.watch(log={"path": "in"})
    assert host.errors() == [f"{inbox} is not a regular file"]
