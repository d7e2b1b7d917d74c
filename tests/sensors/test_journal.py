import uuid
from datetime import UTC, datetime, timedelta

import psutil


def test_entries_are_chosen_by_unit_priority_and_pattern(host, journal):
    journal.send("disk 0 full", age=60)
    host.watch(journal=journal.source(unit="app", priority="err", match=r"disk (?P<disk>\d) full"))
    journal.send("disk 1 full", unit="other.service")
    journal.send("disk 2 full", priority=4)
    journal.send("all is well", "disk 3 full", priority=2)
    host.expect("DISK", 3)
    assert host.hits[0].info == {
        "MESSAGE": "disk 3 full",
        "UNIT": "app.service",
        "PRIORITY": "2",
        "DISK": "3",
    }


def test_entries_between_since_and_the_first_look_are_hits(host, journal):
    journal.send("before", age=120)
    journal.send(*map(str, range(30)), age=30)
    host.watch(journal=journal.source(), since=datetime.now(UTC) - timedelta(seconds=60))
    host.expect("MESSAGE", *range(30))


def test_a_flood_over_a_restart_and_a_reboot_comes_once(host, journal):
    host.watch(journal=journal.source())
    journal.send(*map(str, range(1000)))
    host.until(lambda: host.hits)
    host.take_hits()
    host.stop()
    journal.file, journal.boot = "second.journal", uuid.uuid4().hex
    journal.send("1000")
    host.start()
    host.expect("MESSAGE", *range(1001))


def test_nothing_is_skipped_when_the_entry_of_the_cursor_is_gone(host, journal):
    host.watch(journal=journal.source())
    journal.send("one")
    host.expect("MESSAGE", "one")
    host.stop()
    (journal.directory / journal.file).unlink()
    journal.send("two", "three")
    host.start()
    host.expect("MESSAGE", "one", "two", "three")


def test_a_wider_priority_neither_loses_nor_digs_up(host, journal):
    host.watch(journal=journal.source(priority="err"))
    journal.send("seen")
    host.expect("MESSAGE", "seen")
    host.stop()
    journal.send("old warning", priority=4)
    journal.send("missed")
    host.watch(journal=journal.source(priority="warning"))
    journal.send("new warning", priority=4)
    host.expect("MESSAGE", "seen", "missed", "new warning")


def test_messages_that_are_long_or_not_text(host, journal):
    host.watch(journal=journal.source())
    journal.send("two\nlines", b"\x1b[1mbold\0\xff", "x" * 5000)
    host.expect("MESSAGE", "two\nlines", "\x1b[1mbold\ufffd", "x" * 5000)


def test_journalctl_is_started_again_if_it_dies_and_ended_with_the_watch(host, journal):
    def followers():
        children = psutil.Process().children()
        return [child for child in children if f"--directory={journal.directory}" in child.cmdline()]

    host.watch(journal=journal.source())
    journal.send("one")
    host.expect("MESSAGE", "one")
    followers()[0].kill()
    journal.send("two")
    host.expect("MESSAGE", "one", "two")
    host.stop()
    assert (followers(), host.errors()) == ([], [None])


def test_a_missing_directory_is_a_failure(host, journal):
    host.watch(journal={"directory": "absent"})
    assert "absent: No such file or directory" in host.errors()[0]


def test_a_missing_journalctl_is_a_failure(host, monkeypatch):
    monkeypatch.setenv("PATH", str(host.root))
    host.watch(journal={"directory": "."})
    assert "journalctl is not installed" in host.errors()[0]
