import pytest

from reconciler.loading.loader import Loader

BASE = """
    kind: Job
    name: base
    template: true
    env: {A: "1", T: {from_env: T}}
    retry: {times: 3, delay: 5m}
    notify: [{command: one}, {command: two}]
    timeout: 1h
"""


def test_mappings_merge_and_the_rest_is_replaced(tree):
    catalog = tree.catalog(
        "{kind: Job, name: b, extends: a, command: y, timeout: }",
        "{kind: Job, name: a, extends: base, command: x, env: {B: 2, T: {from_file: t}}, retry: {times: 5},"
        " notify: [{command: three}], renamed_from: old}",
        BASE,
    )
    assert set(catalog.targets) == {"a", "b"}
    assert catalog.targets["b"].written() == {
        "name": "b",
        "command": "y",
        "env": {"A": "1", "B": "2", "T": {"from_file": "t"}},
        "retry": {"times": 5, "delay": "5m"},
        "notify": [{"command": "three"}],
        "timeout": "1h",
    }


def test_streams_and_their_jobs_extend(tree):
    catalog = tree.catalog(
        "{kind: Job, name: nightly, command: x, when: {at: 1:00}, overlap: skip, timeout: 1h}",
        "{kind: Job, name: ask, template: true, wait_for: {approval: Right}, retry: {times: 2}}",
        "{kind: Stream, name: t, template: true, jobs: {a: {extends: nightly}, b: {extends: ask}}}",
        "{kind: Stream, name: s, extends: t, jobs: {a: {timeout: 2h}, c: {command: z, after: b}}}",
    )
    assert catalog.work["s.a"].written() == {"command": "x", "timeout": "2h"}
    assert list(catalog.streams["s"].jobs) == ["a", "b", "c"]


def test_an_inherited_fault_is_shown_once_where_it_is_written(tree):
    children = [f"{{kind: Job, name: {name}, extends: t, command: x}}" for name in "ab"]
    for fault in ("timeout: soon", "pools: {nope: 1}"):
        assert tree.error(f"kind: Job\nname: t\ntemplate: true\n{fault}", *children).line == 4


@pytest.mark.parametrize(
    ("documents", "says"),
    [
        (["{kind: Job, name: a, extends: bas}", BASE], "did you mean 'base'?"),
        (["{kind: Job, name: a, extends: b}", "{kind: Job, name: b, extends: a}"], "a -> b -> a"),
        (["{kind: Stream, name: a, extends: base}", BASE], "a stream cannot extend 'base'"),
        (["{kind: Job, name: a, extends: [b, c]}"], "takes one name"),
        (["{kind: Job, name: a, extends: base}", BASE], "`command` is missing"),
        (["{kind: Job, name: a, command: x, after: base}", BASE], "is a template"),
        (["{kind: Job, name: t, template: true, timout: 1h}"], "unknown key"),
        (["{kind: Pool, name: p, slots: 1, extends: q}"], "unknown key 'extends'"),
    ],
)
def test_faults_of_extends(tree, documents, says):
    assert says in tree.error(*documents).message


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_extends_has_a_limit(tree, order):
    chain = [f"{{kind: Job, name: j{n + 1}, extends: j{n}}}" for n in range(1200)]
    assert "limit of 50" in tree.errors("{kind: Job, name: j0, command: x}", *chain[::order])[0]


SPLIT = (
    "{kind: Job, name: base, template: true, environments: prod, command: real}",
    "{kind: Job, name: base, template: true, environments: [dev, test], command: fake}",
    "{kind: Job, name: a, extends: base}",
)


def test_a_name_stands_once_in_each_environment(tree):
    assert tree.catalog(*SPLIT, env="prod").targets["a"].command == "real"
    assert tree.catalog(env="test").targets["a"].command == "fake"
    assert tree.validate().environments == ("dev", "prod", "test")
    (error,) = tree.errors(*SPLIT, "{kind: Job, name: a, command: x, environments: dev}")
    assert error.startswith("job 'a' is already defined") and error.endswith("(in dev)")


def test_only_validate_does_without_an_environment(tree):
    assert tree.errors(*SPLIT) == []
    (error,) = Loader(tree.root).load().errors
    assert "choose one of dev, prod, test with --env" in error.message


def test_an_environment_that_nothing_names(tree):
    loaded = tree.validate(*SPLIT, "{kind: Job, name: b, extends: a}", env="prd")
    assert loaded.catalog.targets == {}
    assert [each.code for each in loaded.problems] == ["unknown-environment"]


def test_a_reference_must_hold_in_every_environment(tree):
    documents = (
        "{kind: Job, name: b, command: x, after: c}",
        "{kind: Job, name: c, command: x, environments: prod}",
    )
    assert tree.errors(*SPLIT, *documents) == ["'c' exists only in other environments (in dev, test)"]
    assert tree.errors(env="prod") == []
