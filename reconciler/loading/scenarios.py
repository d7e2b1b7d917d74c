"""The revisions that a scenario's steps make."""

from collections.abc import Iterator

from reconciler.loading.documents import Document, describe
from reconciler.loading.estate import Estate
from reconciler.loading.problems import Invalid
from reconciler.spec.catalog import Catalog
from reconciler.spec.scenarios import Scenario
from reconciler.timing.clock import localize


def revisions(catalog: Catalog, scenario: Scenario) -> dict[int, Catalog]:
    """By index in `scenario.steps`, the catalog after each step that applies or removes; raises Invalid."""
    found = {}
    for index, estate in _revise(catalog.origin, scenario):
        if any(problem.severity == "error" for problem in estate.problems):
            raise Invalid(estate.problems)
        found[index] = estate.catalog
    return found


def _revise(estate: Estate, scenario: Scenario) -> Iterator[tuple[int, Estate]]:
    zone, documents = estate.catalog.settings.timezone, list(estate.documents)
    for index, step in sorted(enumerate(scenario.steps), key=lambda each: localize(each[1].at, zone)):
        if step.apply or step.remove:
            applied = [Document(describe(data, "", 0, []), "", scenario.name) for data in step.apply]
            gone = {each.content.key for each in applied}
            documents = [
                each
                for each in documents
                if each.content.key not in gone
                and f"{each.content.kind}/{each.content.name}" not in step.remove
            ] + applied
            yield index, Estate(documents, estate.env, estate.tree)
