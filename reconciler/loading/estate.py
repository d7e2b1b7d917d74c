"""Documents to a catalog, for one environment."""

from collections.abc import Sequence

from reconciler.loading.documents import Document
from reconciler.loading.entries import Resolver
from reconciler.loading.tree import DiskTree, MemoryTree
from reconciler.spec.catalog import Catalog


class Estate:
    def __init__(self, documents: Sequence[Document], env: str | None, tree: DiskTree | MemoryTree) -> None:
        self.documents, self.env, self.tree = documents, env, tree
        resolver = Resolver(documents, env)
        self.entries = list(resolver.entries())
        self.problems = resolver.problems
        self.named_files: set[str] = set()
        for entry in self.entries:
            self.problems += map(entry.problem, entry.modelled.faults)
        self.catalog = Catalog(entry.definition for entry in self.entries if entry.definition)
        self.catalog.origin = self
