import pytest


def write(host, data):
    (host.root / "data").write_bytes(data)
    return host.run('cat data >> "$RECONCILER_OUTPUT"').output


@pytest.mark.parametrize(
    "data",
    [b"A=1\nB=x=\xc3\xa9 y\n", b"\xef\xbb\xbfA=1\r\n\r\nB=x=\xc3\xa9 y", b"A=0\nA = 1 \nB=x=\xc3\xa9 y\n"],
)
def test_lines_as_people_write_them(host, data):
    assert write(host, data) == {"A": "1", "B": "x=é y"}
    assert host.log() == b""
    assert not list((host.state / "spool").glob("*.out"))


def test_bad_lines_are_named_in_the_log(host):
    assert write(host, b"A=1\nwords\na b=2\nC=\0\nD=\n") == {"A": "1", "D": ""}
    assert b"3 line(s) ignored, the first being line 2" in host.log()


def test_no_value_is_cut_short_at_the_size_limit(host):
    assert write(host, b"A=1\nB=" + b"x" * 70_000) == {"A": "1"}
    assert b"larger than 64 KiB" in host.log()


def test_the_number_of_keys_is_limited(host):
    assert len(write(host, b"".join(b"K%d=1\n" % n for n in range(300)))) == 256
    assert b"44 line(s) ignored" in host.log()


@pytest.mark.parametrize("command", ['ln -s "$PWD/data"', "mkfifo", "mkdir"])
def test_only_a_regular_file_is_read(host, command):
    (host.root / "data").write_text("A=1\n")
    ended = host.run(f'{command} "$RECONCILER_OUTPUT"')
    assert (ended.code, ended.output) == (0, {})
    assert b"RECONCILER_OUTPUT is ignored" in host.log()
