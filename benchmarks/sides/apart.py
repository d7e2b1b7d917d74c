"""Calling a side in a fresh interpreter, so that it carries none of the benchmark's imports or garbage."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def start(side: str, function: str, path: Path, count: int) -> "subprocess.Popen[str]":
    code = (
        f"import pathlib, sys; from benchmarks.sides.{side} import {function}; "
        f"print({function}(pathlib.Path(sys.argv[1]), {count}))"
    )
    return subprocess.Popen(
        [sys.executable, "-c", code, path], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def call(side: str, function: str, path: Path, count: int) -> float:
    process = start(side, function, path, count)
    printed = process.communicate()[0]
    if process.returncode:
        raise RuntimeError(f"{side}.{function} failed")
    return float(printed)
