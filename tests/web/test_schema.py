"""Whatever schemathesis makes of the OpenAPI document, the server does not fail, and answers as documented."""

import os
import subprocess
import sys

import pytest

CONFIGURATION = """
[dictionaries.jobs]
values = ["greet", "close", "close.total", "release", "release.sign-off", "poll", "flaky", "both", "firsts"]
[dictionaries.runs]
values = [1, 2, 3]
[parameters]
"path.name" = { dictionary = "jobs", probability = 0.7 }
"path.run" = { dictionary = "runs", probability = 0.7 }
"""
CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error(site):
    pytest.importorskip("schemathesis", reason="it is in the dev extra")
    site.start("release")
    site.project.write(CONFIGURATION, "schemathesis.toml")
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.base}/api/openapi.json"]
    command += ["--header", f"Authorization: Bearer {site.token}", "--checks", CHECKS, "--phases", "fuzzing"]
    command += ["--seed", "8", "--max-examples", os.environ.get("EXAMPLES", "12"), "--request-timeout", "90"]
    command += ["--suppress-health-check", "all", "--generation-database", "none", "--no-shrink"]
    done = subprocess.run(command, cwd=site.project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert site.call("GET", "/healthz").status_code == 200
