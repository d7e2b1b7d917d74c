import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
LONELY = "kind: Job\nname: a\ncommand: x\n"


def test_validate_fails_on_warnings_only_when_strict(project):
    project.write(LONELY)
    assert "definitions/jobs.yaml:2:7: warning: " in project.cli("validate").stderr
    (problem,) = project.json("validate", "--strict", code=1)
    assert problem.pop("message").startswith("only `reconciler run` starts 'a'")
    place = {"file": "definitions/jobs.yaml", "line": 2, "column": 7}
    assert problem == {**place, "severity": "warning", "code": "never-started"}


def test_annotations_for_github(project):
    project.write(LONELY + 'timeout: "5%\\n::error::x"', "definitions/a,b.yaml")
    (line,) = project.cli("validate", "--format", "github", code=1).stdout.splitlines()
    assert line.startswith("::error file=definitions/a%2Cb.yaml,line=4,col=10,title=invalid::'5%25%0A::error")


def test_the_starter_is_valid_and_passes_its_test(project):
    project.cli("init")
    assert project.json("validate", "--strict") == []
    assert [each["passed"] for each in project.json("test")] == [True]
    project.cli("schema", "fresh")
    check = [sys.executable, "-m", "check_jsonschema", "--schemafile", "fresh/reconciler.schema.json"]
    assert subprocess.run([*check, *project.root.glob("definitions/*")], cwd=project.root).returncode == 0
    typo = project.write(LONELY + "timout: 1h")
    assert subprocess.run([*check, typo], cwd=project.root).returncode == 1


def test_init_overwrites_nothing(project):
    mine = [
        project.write(LONELY, f"repo/{name}") for name in ("definitions/a.yaml", ".pre-commit-config.yaml")
    ]
    project.cli("init", "repo")
    assert [path.read_text() for path in mine] == [LONELY, LONELY]
    assert os.listdir(project.root / "repo/definitions") == ["a.yaml"]
    assert (project.root / "repo/schemas/reconciler.schema.json").exists()


@pytest.mark.parametrize(
    ("installed", "written"),
    [
        ("https://me:hunter2@example.org/r.git", "https://example.org/r.git"),
        ("ssh://git@example.org/r.git", "ssh://git@example.org/r.git"),
    ],
)
def test_init_names_the_source_without_credentials(project, installed, written):
    record = {"url": installed, "vcs_info": {"vcs": "git", "commit_id": "1234567"}}
    project.write(json.dumps(record), "site/schedule_reconciler-1.dist-info/direct_url.json")
    project.write("Name: schedule-reconciler\nVersion: 1\n", "site/schedule_reconciler-1.dist-info/METADATA")
    project.env["PYTHONPATH"] = str(project.root / "site")
    project.cli("init")
    (repo,) = YAML().load(project.root / ".pre-commit-config.yaml")["repos"]
    assert (repo["repo"], repo["rev"]) == (written, "1234567")
    assert f'"git+{written}@1234567"' in (project.root / ".github/workflows/reconciler.yaml").read_text()


def test_the_hooks_block_a_commit_that_only_deletes_a_file(project):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {key: value for key, value in project.env.items() if not key.startswith("GIT_")}
    env |= {"PATH": path, "PRE_COMMIT_HOME": str(project.root / ".cache")}

    def run(*command):
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    project.cli("init")
    commit = ("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "x")
    # The published hooks, with the command that is installed here in place of an environment of their own.
    hooks = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")
    local = [hook | {"language": "system", "additional_dependencies": []} for hook in hooks]
    project.write(json.dumps({"repos": [{"repo": "local", "hooks": local}]}), ".pre-commit-config.yaml")
    run("git", "init")
    run("pre-commit", "install")
    run("git", "add", "definitions", ".pre-commit-config.yaml")
    assert run(*commit).returncode == 0
    run("git", "rm", "definitions/hello.yaml")
    refused = run(*commit)
    assert refused.returncode == 1
    assert "there is no job or stream 'hello'" in refused.stderr
