"""Definitions that several of these tests use."""

import json

WAIT = "until test -e $SITE/go; do sleep 0.05; done"
STAMP = "echo $RECONCILER_JOB >> $SITE/ran"


def documents(*items):
    return "\n---\n".join(map(json.dumps, items)) + "\n"


def agent(name, slots=2):
    return {"kind": "Agent", "name": name, "groups": "all", "slots": slots}


def job(name, command=STAMP, **keys):
    return {"kind": "Job", "name": name, "command": command, **keys}


def chain(count, waits, **keys):
    """Jobs j0, j1... each after the one before. That numbered `waits` lasts until the file `go` exists."""
    return [
        job(f"j{n}", f"{STAMP}; echo before; {WAIT}; echo after" if n == waits else STAMP, **keys)
        | ({"after": f"j{n - 1}"} if n else {})
        for n in range(count)
    ]


def outcomes(project, *args):
    return [(run["job"], run["status"]) for run in reversed(project.json("history", "--limit", 0, *args))]
