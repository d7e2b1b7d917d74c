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


def chain(count, waits, name="j", **keys):
    """Jobs j0, j1... each after the one before. That numbered `waits` lasts until the file `go` exists."""
    return [
        job(f"{name}{n}", f"{STAMP}; echo before; {WAIT}; echo after" if n == waits else STAMP, **keys)
        | ({"after": f"{name}{n - 1}"} if n else {})
        for n in range(count)
    ]


def succeeded(jobs):
    return [(each["name"], "succeeded") for each in jobs]
