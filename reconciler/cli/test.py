"""`test`: checking each Scenario against what it expects."""

from typing import Annotated

import typer

from reconciler.cli.options import DEFINITIONS, Env, Json, PathArgument
from reconciler.cli.output import paint, print_json, printable, say, working
from reconciler.errors import Unknown, did_you_mean


def test(
    path: PathArgument = DEFINITIONS,
    scenario: Annotated[str | None, typer.Option(help="Only this Scenario.")] = None,
    env: Env = None,
    as_json: Json = False,
) -> None:
    """Run each Scenario on a virtual clock, and show the rows that differ.

    Example: reconciler test definitions
    """
    from reconciler.loading.loader import load
    from reconciler.simulation.scenarios import check

    with working("Testing"):
        catalog = load(path, env)
        if scenario and scenario not in catalog.scenarios:
            raise Unknown(f"there is no Scenario '{scenario}'{did_you_mean(scenario, catalog.scenarios)}")
        chosen = [each for name, each in catalog.scenarios.items() if scenario in (None, name)]
        verdicts = [check(catalog, each) for each in chosen if each.expect is not None]
    if as_json:
        print_json(verdicts)
    for verdict in () if as_json else verdicts:
        typer.echo(f"{paint('passed' if verdict.passed else 'failed')}  {verdict.name}")
        for word, rows in (
            ("missing", verdict.missing),
            ("unexpected", verdict.unexpected),
            ("note", verdict.refusals),
        ):
            for row in rows:
                typer.echo(f"  {word + ':':12}{printable(row)}")
    failed = sum(not verdict.passed for verdict in verdicts)
    say(
        f"{len(verdicts) - failed} of {len(verdicts)} Scenarios passed."
        if verdicts
        else "No Scenario has `expect`."
    )
    if failed:
        raise typer.Exit(1)
