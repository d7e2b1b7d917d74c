"""A definitions tree to a checked catalog. A Loader remembers its work, so a reload costs what changed."""

import gc
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from reconciler.errors import did_you_mean
from reconciler.loading.cautions import add_warnings
from reconciler.loading.documents import Document, Reader, Source, texts, unreadable
from reconciler.loading.estate import Estate, Origin
from reconciler.loading.problems import Fault, Invalid, Problem, warning
from reconciler.loading.scenarios import check_scenarios
from reconciler.loading.tree import DiskTree, MemoryTree, Stamp, is_definition, is_ignored
from reconciler.spec.catalog import Catalog

SECOND = 10**9


@dataclass(frozen=True)
class Loaded:
    """The verdict on a tree. There is a catalog only when there are no errors."""

    catalog: Catalog | None
    problems: list[Problem]
    environments: tuple[str, ...] = ()
    documents: int = 0

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    def checked(self) -> Catalog:
        """The catalog; raises Invalid if there is none."""
        if self.catalog is None:
            raise Invalid(self.problems)
        return self.catalog


def load(path: Path | str, env: str | None = None) -> Catalog:
    """The definitions in a directory or one file; raises Invalid if they have errors."""
    return Loader(Path(path), env).load(warnings=False).checked()


class Loader:
    def __init__(self, path: Path, env: str | None = None) -> None:
        self.path = Path(path)
        self.env = env or None
        self._reader = Reader()
        self._files: dict[str, tuple[Stamp | None, Source]] = {}
        self._ignore: list[str] = []
        self._named: list[str] = []

    def load(self, warnings: bool = True) -> Loaded:
        """Read the tree as it is now. Bad input is reported, never raised."""
        return self._load(warnings, every_environment=False)

    def validate(self) -> Loaded:
        """Like `load`, but with no environment given it checks each, and the catalog is the first one's."""
        return self._load(warnings=True, every_environment=True)

    def load_files(self, files: Mapping[str, bytes], label: str = "", warnings: bool = False) -> Loaded:
        """Load another tree, from its files by relative path. Problems name them with `label` in front.

        Only the files that are needed are looked up. Documents that this loader has read are not read again.
        """
        with _no_collection():
            paths = sorted(path for path in files if is_definition(path) or path == self.path.name)
            sources = {path: self._reader.read(path, label + path, files[path]) for path in paths}
            return _judge(sources, MemoryTree(files), self.env, warnings, every_environment=False)[0]

    def fingerprint(self) -> Hashable:
        """Changes when a definition file, a file that the last load saw named, or the root's target does."""
        tree = DiskTree(self.path)
        stamps = tree.scan()
        if self._ignore:
            stamps = {path: each for path, each in stamps.items() if not is_ignored(path, self._ignore)}
        return tree.root, len(stamps), hash(frozenset(stamps.items())), tuple(map(tree.stamp, self._named))

    def _load(self, warnings: bool, every_environment: bool) -> Loaded:
        with _no_collection():
            tree = DiskTree(self.path)
            sources = self._read(tree)
            loaded, self._ignore, self._named = _judge(sources, tree, self.env, warnings, every_environment)
        if warnings and loaded.catalog and not loaded.documents:
            message = "there are no definitions here: they are read from *.yaml and *.yml files"
            loaded.problems.append(Problem(str(self.path), 1, 1, "warning", message, "empty"))
        return loaded

    def _read(self, tree: DiskTree) -> dict[str, Source]:
        now, files = time.time_ns(), {}
        prefix = "" if tree.shown == Path() else f"{tree.shown}/"
        for path, stamp in sorted(tree.scan().items()):
            known = self._files.get(path)
            if known and known[0] == stamp:
                files[path] = known
                continue
            shown = prefix + path if path else str(tree.shown)
            try:
                if isinstance(stamp, str):
                    raise ValueError(stamp)
                source = self._reader.read(path, shown, tree.read(path), known[1] if known else None)
                files[path] = (stamp if _settled(stamp, now) else None, source)
            except (OSError, ValueError) as error:
                files[path] = (
                    None,
                    Source(problem=Problem(shown, 1, 1, "error", unreadable(error), "unreadable")),
                )
        self._files = files
        return {path: source for path, (_, source) in files.items()}


def _settled(stamp: Stamp, now: int) -> bool:
    """A file written within one tick of the file system's clock could change again and keep its stamp."""
    tick = SECOND // 10 if stamp[0] % SECOND else 2 * SECOND
    return now - stamp[0] > tick


@contextmanager
def _no_collection() -> Iterator[None]:
    """Loading makes many objects that all stay; the collector's passes over them would double its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _judge(
    sources: dict[str, Source],
    tree: DiskTree | MemoryTree,
    env: str | None,
    warnings: bool,
    every_environment: bool,
) -> tuple[Loaded, list[str], list[str]]:
    """The verdict, the globs of the files that were passed over, and the other files that were named."""
    ignore = _ignore_globs(sources)
    kept = [source for path, source in sources.items() if not (ignore and is_ignored(path, ignore))]
    documents = [document for source in kept for document in source.documents]
    problems = [source.problem for source in kept if source.problem]
    limited = [document for document in documents if document.content.environments]
    environments = tuple(sorted({name for each in limited for name in each.content.environments}))
    chosen: tuple[str | None, ...] = environments if environments and env is None else (env,)
    if limited and env not in environments and not (env is None and every_environment):
        problems.append(limited[0].problem(_environment_fault(env, environments)))
    estates = [Estate(Origin(documents, each, tree), warnings) for each in chosen]
    for estate in estates:
        check_scenarios(estate)
        if warnings:
            add_warnings(estate, date.today())
    problems = sorted({*problems, *_combine(estates)})
    if not warnings:
        problems = [problem for problem in problems if problem.severity == "error"]
    valid = all(problem.severity != "error" for problem in problems)
    named = sorted({path for estate in estates for path in estate.named_files})
    return (
        Loaded(estates[0].catalog if valid else None, problems, environments, len(documents)),
        ignore,
        named,
    )


def _ignore_globs(sources: dict[str, Source]) -> list[str]:
    """The `ignore` of each Settings, unless that itself stands in a file which another one ignores."""
    found: dict[Document, list[str]] = {
        document: list(texts(document.content.data.get("ignore")))
        for source in sources.values()
        for document in source.documents
        if document.content.kind == "Settings" and document.content.data
    }
    return [
        glob
        for document, globs in found.items()
        if not any(is_ignored(document.file, found[other]) for other in found if other.file != document.file)
        for glob in globs
    ]


def _environment_fault(env: str | None, environments: tuple[str, ...]) -> Fault:
    names = ", ".join(environments)
    if env is None:
        message = f"these definitions differ by environment: choose one of {names} with --env"
        return Fault(("environments",), message, "environment", on_key=True)
    hint = did_you_mean(env, environments)
    message = f"no document names the environment '{env}', so all those for {names} are left out{hint}"
    return warning("unknown-environment", ("environments",), message)


def _combine(estates: list[Estate]) -> Iterator[Problem]:
    """Each problem once, naming its environments unless it is in all."""
    found: dict[Problem, dict[str, None]] = {}
    for estate in estates:
        for problem in estate.problems:
            found.setdefault(problem, {})[estate.origin.env or ""] = None
    for problem, names in found.items():
        everywhere = len(names) == len(estates)
        yield (
            problem if everywhere else replace(problem, message=f"{problem.message} (in {', '.join(names)})")
        )
