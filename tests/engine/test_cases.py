"""Every Scenario of tests/cases and of the example estate passes."""

from pathlib import Path

import pytest

from reconciler.loading.loader import load
from reconciler.simulation.scenarios import check

ROOT = Path(__file__).parents[2]
PATHS = [*sorted(ROOT.glob("tests/cases/*/*.yaml")), ROOT / "definitions"]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_scenarios_pass(path):
    catalog = load(path)
    assert catalog.scenarios
    for scenario in catalog.scenarios.values():
        verdict = check(catalog, scenario)
        assert (verdict.missing, verdict.unexpected) == ([], []), scenario.name


def test_an_altered_row_fails_and_is_shown(project):
    text = (ROOT / "tests/cases/plan/overlap.yaml").read_text()
    project.write(text.replace("08:01 slow skipped", "08:01 slow succeeded"))
    (verdict,) = project.json("test", code=1)
    assert (verdict["passed"], verdict["missing"], verdict["unexpected"]) == (
        False,
        ["2026-01-05 08:01 slow succeeded"],
        ["2026-01-05 08:01 slow skipped"],
    )
    assert "2026-01-05 08:01 slow skipped" in project.cli("test", code=1).stdout


@pytest.mark.parametrize(
    ("step", "message"),
    [("omit b", "there is no job or stream 'b'"), ("omitt a", "not a command"), ("run a --dat x", "--dat")],
)
def test_a_misspelt_step_is_an_error(project, step, message):
    project.write(f"""
        {{kind: Job, name: a, command: "true"}}
        ---
        {{kind: Scenario, name: s, from: 2026-01-05, to: 2026-01-06, expect: [],
          steps: {{at: "2026-01-05 01:00", do: {step}}}}}
    """)
    done = project.cli("test", code=1)
    assert message in done.stdout + done.stderr and "jobs.yaml:" in done.stdout + done.stderr


def test_simulate_gives_rows_and_refuses_too_much(project):
    project.write("{kind: Job, name: a, command: x, when: {repeat: {every: 1s}}, overlap: allow}")
    rows = project.json("simulate", "--from", "2026-01-05", "--to", "2026-01-05 00:00:01")
    assert rows == [{"time": "2026-01-05T00:00:00Z", "job": "a", "status": "running", "date": "2026-01-05"}]
    assert "limit" in project.cli("simulate", "--from", "2026-01-05", "--to", "2027-01-05", code=1).stderr
