import pytest

from reconciler.loading.scenarios import revisions

JOBS = (
    "{kind: Job, name: base, template: true, command: old}",
    "{kind: Job, name: a, extends: base}",
    "{kind: Stream, name: s, jobs: {x: {command: x, after: job:a}}}",
)
HEAD = "kind: Scenario\nname: t\nfrom: 2026-01-05\nto: 2026-01-06\n"


def test_steps_add_up_in_order_of_time(tree):
    steps = """\
steps:
  - {at: 2026-01-05 12:00, remove: job/b, apply: {kind: Job, name: base, template: true, command: new}}
  - {at: 2026-01-05 10:00, do: hold a}
  - {at: 2026-01-05 09:00, apply: {kind: Job, name: b, extends: base}}
outcomes: {b: {exit: 1}}
"""
    catalog = tree.catalog(*JOBS, HEAD + steps)
    found = revisions(catalog, catalog.scenarios["t"])
    commands = {
        n: {name: each.targets[name].command for name in set(each.targets) - {"s"}}
        for n, each in found.items()
    }
    assert commands == {2: {"a": "old", "b": "old"}, 0: {"a": "new"}}
    assert catalog.targets["a"].command == "old"


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("outcomes:\n  b: {exit: 1}", 12, "no job 'b'"),
        ("outcomes:\n  s: {exit: 1}", 12, "is a stream"),
        ("only: [a, s.y]", 11, "did you mean 's.x'?"),
        ("steps: {at: 2026-01-04, do: stop}", 11, "before the scenario's `from`"),
        ("steps: {at: 2026-01-05}", 11, "does nothing"),
        ("steps: {at: 2026-01-05, remove: a}", 11, "no a to remove"),
        ("steps: {at: 2026-01-05, remove: Job/a}", 5, "after step 1 of scenario 't': there is no job"),
        ("steps:\n- at: 2026-01-05\n  apply:\n    kind: Job\n    name: b\n    comand: x", 16, "unknown key"),
        ("steps:\n- at: 2026-01-05\n  apply:\n  - {kind: Jb, name: b}", 14, "not a kind"),
    ],
)
def test_faults_in_a_scenario(tree, text, line, says):
    error = tree.error(*JOBS, HEAD + text)
    assert says in error.message
    assert error.line == line


def test_a_scenario_must_last(tree):
    assert "later than `from`" in tree.error(HEAD.replace("01-06", "01-05T01:00+01:00")).message
