import json
import os

import pytest

from reconciler.loading.loader import Invalid, Loader, load

CLEAN = """\
kind: Job
name: café
command: echo 1
when: {at: [09:00, 18:30], days: {weekdays: mon}}
overlap: skip
---
kind: Job
name: next
command: |
  echo a
  echo b
after: café:failed or café
"""


def bodies(catalog):
    return {key: each.body for key, each in catalog.definitions.items()}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("---\n", "\ufeff---\n").encode(),
        f"%YAML 1.1\n---\n{CLEAN}".encode(),
        f"# note\n%YAML 1.2\n# more\n--- # first\n{CLEAN}...\n".encode(),
        f"---\n---\n# nothing\n---\n{CLEAN}---\nnull\n---\n".encode(),
        CLEAN.replace("Job", "JOB")
        .replace("skip", "Skip")
        .replace("mon", "MON")
        .replace("failed or", "T OR"),
        CLEAN.replace("overlap", "timeout:\nretry: ~\nguard: null\nx-note: [1]\noverlap"),
        CLEAN.replace("[09:00, 18:30]", "['9:00', \"18:30:00\"]").replace("mon", "[monday]"),
    ],
    ids=range(12),
)
def test_ways_of_saving_give_one_result(tree, saved):
    tree.write(CLEAN)
    clean = bodies(load(tree.root))
    tree.write(saved)
    assert bodies(load(tree.root)) == clean


def test_scalars_stay_as_typed(tree):
    job = tree.catalog("""
        kind: Job
        name: 007
        command: true
        env: {A: 1.10, B: 0755, C: NO, D: 17:30, E: null, F: , G: 1e3, H: http://h:80/x, I: "a:b"}
        when: {at: 9:00, days: {holidays: NO}}
    """).targets["007"]
    assert job.command == "true"
    assert list(job.env.values()) == [
        "1.10",
        "0755",
        "NO",
        "17:30",
        "null",
        "",
        "1e3",
        "http://h:80/x",
        "a:b",
    ]
    assert (job.when[0].at, job.when[0].days[0].holidays.country) == ((9 * 3600,), "NO")


def test_json_is_yaml(tree):
    written = {"kind": "Job", "name": "a", "command": "echo 🙂 \ue000 a:b", "priority": 3, "timeout": None}
    job = tree.catalog(json.dumps(written, separators=(",", ":"))).targets["a"]
    assert (job.command, job.priority, job.timeout) == ("echo 🙂 \ue000 a:b", 3, None)


def test_names_may_be_in_any_script(tree):
    catalog = tree.catalog(
        "{kind: Job, name: वेतन, command: x}", "{kind: Job, name: 給与, command: x, after: वेतन}"
    )
    assert set(catalog.targets) == {"वेतन", "給与"}


def test_anchors_and_merge_keys(tree):
    stream = tree.catalog("""
        kind: Stream
        name: s
        x-slow: &slow {timeout: 2h, priority: 1}
        jobs:
          x-base: &base {command: run, timeout: 1h}
          a: {priority: 5, <<: [*slow, *base]}
          x-ray: {command: scan}
    """).streams["s"]
    assert stream.written()["jobs"] == {
        "a": {"command": "run", "timeout": "2h", "priority": 5},
        "x-ray": {"command": "scan"},
    }


def test_keys_with_no_value_in_named_mappings(tree):
    catalog = tree.catalog(
        "kind: Job\nname: a\ncommand: x\nparameters:\n  region:",
        "kind: Schedule\nname: s\nrun: a\nwhen: {at: 9:00}\nvariables: {region: eu}\norders:\n  first:",
    )
    assert catalog.schedules["s"].orders == {"first": {}}
    assert catalog.targets["a"].parameters["region"].default is None


def test_which_files_count(tree):
    for name in ("a.yaml", "deep/er/b.yml", "C.YAML", ".d.yaml", ".git/e.yaml", "f.yaml.bak", "g.txt"):
        tree.write(f"{{kind: Pool, name: {name.split('/')[-1].strip('.')[0]}, slots: 1}}", name)
    found = {each.name: (each.file, each.line) for each in load(tree.root).definitions.values()}
    assert found == {"a": ("a.yaml", 1), "b": ("deep/er/b.yml", 1), "C": ("C.YAML", 1)}
    assert list(load(tree.root / "g.txt").pools) == ["g"]


def test_ignore(tree):
    for name in ("compose.yaml", "x/compose.yaml", "helm/t/a.yaml", "ci/a.yml"):
        tree.write("{{ broken", name)
    tree.write("kind: Settings\nignore: nothing", "helm/settings.yaml")
    assert tree.errors("kind: Settings\nignore: [compose.yaml, helm/, ci/**/*.yml]") == []
    assert "matches this very file" in " ".join(tree.errors("kind: Settings\nignore: '*.yaml'"))


def test_ignore_holds_only_in_its_environment(tree):
    tree.write("{kind: Pool, name: p, slots: 1}", "heavy/pool.yaml")
    settings = "{kind: Settings, environments: dev, ignore: heavy}", "{kind: Settings, environments: prod}"
    assert list(tree.catalog(*settings, env="prod").pools) == ["p"]
    assert list(tree.catalog(env="dev").pools) == []


def test_an_empty_tree_is_valid_and_a_missing_one_is_not(tree):
    assert tree.warnings() == ["empty"]
    with pytest.raises(Invalid, match="does not exist"):
        load(tree.root / "absent")


def test_files_that_cannot_be_read(tree):
    tree.write("kind: Pool\nname: café\n".encode("latin-1"), "latin.yaml")
    os.mkfifo(tree.root / "pipe.yaml")
    (tree.root / "gone.yaml").symlink_to("nowhere")
    (tree.root / "team").symlink_to("nowhere")
    found = [(os.path.basename(each.file), each.line, each.message) for each in tree.validate().errors]
    assert found == [
        ("gone.yaml", 1, "this cannot be read: it is a link to nothing"),
        ("latin.yaml", 2, "this file is not UTF-8 text: save it as UTF-8"),
        ("pipe.yaml", 1, "this cannot be read: it is not a regular file"),
        ("team", 1, "this cannot be read: it is a link to nothing"),
    ]


def test_links_to_folders_are_followed_once(tree):
    tree.write("{kind: Pool, name: p, slots: 1}", "real/p.yaml")
    (tree.root / "alias").symlink_to("real")
    (tree.root / "real/up").symlink_to("..")
    (tree.root / "self").symlink_to("self")
    assert [each.file for each in load(tree.root).definitions.values()] == ["real/p.yaml"]


ICS = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:1\nSUMMARY:Closed\nDTSTART;VALUE=DATE:20260102\n"
    "END:VEVENT\nEND:VCALENDAR\n"
)


def calendar(path):
    return f"{{kind: Calendar, name: c, include: {{ics: {path}}}}}"


def test_a_config_map_with_an_ics_file(tree):
    tree.write(calendar("./days.ics"), "..2026/c.yaml")
    tree.write(ICS, "..2026/days.ics")
    (tree.root / "..data").symlink_to("..2026")
    for name in ("c.yaml", "days.ics"):
        (tree.root / name).symlink_to(f"..data/{name}")
    assert load(tree.root).files == {"./days.ics": ICS}


@pytest.mark.parametrize("path", ["../out.ics", "a/../../out.ics", "link.ics", "ABSOLUTE"])
def test_an_ics_path_cannot_leave_the_tree(tree, path):
    outside = tree.root.parent / "out.ics"
    outside.write_text(ICS)
    (tree.root / "link.ics").symlink_to(outside)
    assert "outside the definitions" in tree.error(calendar(path.replace("ABSOLUTE", str(outside)))).message


def test_a_missing_or_broken_ics_file(tree):
    assert "No such file" in tree.error(calendar("days.ics")).message
    tree.write("hello", "days.ics")
    assert "not a readable iCalendar file" in tree.error().message


def test_files_in_memory_share_the_work_done_on_disk(tree):
    pool = tree.write("{kind: Pool, name: p, slots: 1}").read_bytes()
    loader = Loader(tree.root)
    head = loader.load().catalog
    files = {
        "moved.yaml": pool,
        "c.yaml": calendar("d.ics").encode(),
        "d.ics": ICS.encode(),
        ".x/y.yaml": b"{",
    }
    base = loader.load_files(files).catalog
    assert base.pools["p"] is head.pools["p"]
    assert (base.definitions["Pool", "p"].file, base.files) == ("moved.yaml", {"d.ics": ICS})
    assert loader.load_files({}).catalog.definitions == {}
    assert str(loader.load_files({"a.yaml": b"kind: Jb"}, "main:").errors[0]).startswith(
        "main:a.yaml:1:7: error"
    )
