import json
import os
import subprocess
import sys
import textwrap

import pytest


class Project:
    """A scratch directory in which the real command runs."""

    def __init__(self, root):
        self.root = root
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("RECONCILER_")}

    def write(self, text, name="definitions/jobs.yaml"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def cli(self, *args, code=0, input=None):
        """Run `reconciler ARGS`, and check its exit code unless that is None."""
        done = subprocess.run(
            [sys.executable, "-m", "reconciler", *map(str, args)],
            cwd=self.root,
            env=self.env,
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *args, code=0):
        return json.loads(self.cli(*args, "--json", code=code).stdout)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
