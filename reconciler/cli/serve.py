"""`serve`: the scheduler itself."""

import gc
import logging
import os
import signal
from typing import Annotated

import typer

from reconciler.cli.options import DEFINITIONS, STATE, Db, Env, PathArgument, State, System
from reconciler.cli.ticker import Ticker


def serve(
    path: PathArgument = DEFINITIONS,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="The dashboard's port; 0 for any free one. Default 8700."),
    ] = None,
    host: Annotated[str, typer.Option(help="The dashboard's address.")] = "127.0.0.1",
    no_web: Annotated[bool, typer.Option("--no-web", help="Serve no dashboard and no API.")] = False,
    state: State = STATE,
    db: Db = None,
    system: System = None,
    env: Env = None,
) -> None:
    """Watch the definitions, keep the plan, run the jobs and react to them.

    Stopping it leaves running jobs alone; the next start collects them.

    Example: reconciler serve definitions --state /var/lib/reconciler
    """
    from reconciler.runtime.controller import Controller
    from reconciler.runtime.watcher import Watcher
    from reconciler.store.sqlite import FILE
    from reconciler.store.store import open_store

    if no_web and port is not None:
        raise typer.BadParameter("give --port or --no-web, not both")
    watcher = Watcher(path, env)
    if not (db or (state / FILE).exists()):
        # With no earlier revision to fall back on, a tree that cannot be applied is plain bad input.
        watcher.loader.load(warnings=False).checked()
    if db and not system and (catalog := watcher.loader.load(warnings=False).catalog):
        system = catalog.settings.system
    store = open_store(state, db, system, create=True)
    store.backend.lead()
    dashboard = None
    if not no_web:
        from reconciler.web.process import Dashboard

        dashboard = Dashboard(state, db, store.system, host, port)
    # Jobs that call `reconciler emit` or `post` then reach this scheduler from any directory.
    os.environ["RECONCILER_STATE"] = str(state.absolute())
    ticker = Ticker(lambda: controller.engine.state.settings.timezone)
    logging.getLogger("reconciler").addHandler(ticker)
    controller = Controller(store, watcher, state, ticker.tell)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: controller.stop())

    def ready() -> None:
        ticker.note("serving", f"{path}, on {store.backend.name}; times are {ticker.zone()}; Ctrl-C stops it")
        if dashboard:
            ticker.note("dashboard", dashboard.start())
        # What start-up made lives on, and would only lengthen the collector's pauses.
        gc.collect()
        gc.freeze()

    try:
        controller.run(ready)
        running = sum(bool(run.process) for run in controller.engine.state.past.unfinished())
        ticker.note("stopped", f"{running} running job(s) go on" if running else "no job is running")
    finally:
        if dashboard:
            dashboard.close()
        ticker.close()
