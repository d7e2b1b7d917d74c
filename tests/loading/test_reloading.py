import os
import random

from reconciler.loading.loader import Loader


def job(name, rest="command: x"):
    return f"kind: Job\nname: {name}\n{rest}\n"


def test_unchanged_documents_keep_their_definition(tree):
    tree.write(job("a") + "---\n" + job("b"))
    tree.write(job("c", "extends: a"), "c.yaml")
    loader = Loader(tree.root)
    before = loader.load().catalog.definitions
    tree.write(job("a") + "---\n" + job("b", "command: y"))
    after = loader.load().catalog.definitions
    assert {name for kind, name in before if before[kind, name] is after[kind, name]} == {"a", "c"}


def test_an_edit_that_keeps_size_and_mtime_is_seen(tree):
    path = tree.write(job("a"))
    loader, stamp = Loader(tree.root), path.stat()
    for letter in "abcdefgh":
        tree.write(job("a", f"command: {letter}"))
        os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        assert loader.load().catalog.targets["a"].command == letter


def test_the_fingerprint_follows_what_counts(tree):
    tree.write("{kind: Settings, ignore: other.yaml}\n---\n{kind: Calendar, name: c, include: {ics: d.ics}}")
    loader = Loader(tree.root)
    loader.load()
    seen = [loader.fingerprint()]
    for name in ("notes.txt", "other.yaml", ".hidden.yaml"):
        tree.write("x", name)
    assert loader.fingerprint() == seen[0]
    for name, text in (("d.ics", "x"), ("d.ics", "xx"), ("new/a.yaml", "")):
        tree.write(text, name)
        assert loader.fingerprint() not in seen
        seen.append(loader.fingerprint())


def test_a_swapped_root_is_followed(tree):
    tree.write(job("a"), "one/j.yaml")
    tree.write(job("b"), "two/j.yaml")
    link = tree.root / "current"
    loader, prints = Loader(link), set()
    for target, expected in (("one", ["a"]), ("two", ["b"]), ("nowhere", None)):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        catalog = loader.load().catalog
        assert (catalog and list(catalog.targets)) == expected
        prints.add(loader.fingerprint())
    assert len(prints) == 3


def test_a_warm_loader_agrees_with_a_new_one(tree):
    chance, loader, valid = random.Random(7), Loader(tree.root), 0
    shapes = ["command: x", "command: y\ntimeout: 1h", "extends: {}", "command: x\nafter: {}"] * 3
    shapes += ["template: true\ncommand: t", "comand: x", "command: [", "command: x\nrenamed_from: {}"]
    for _ in range(200):
        name, other = chance.sample("abc", 2)
        tree.write(
            "# note\n" * chance.randrange(2) + job(name, chance.choice(shapes).format(other)), f"{name}.yaml"
        )
        warm, cold = loader.load(), Loader(tree.root).load()
        assert warm.problems == cold.problems
        if cold.catalog:
            valid += 1
            assert warm.catalog.definitions == cold.catalog.definitions
    assert valid > 20
