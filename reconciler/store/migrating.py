"""Bringing a store's schema up to date. Alembic is imported only when there is something to do."""

from pathlib import Path

import sqlalchemy as sa

from reconciler.errors import ReconcilerError
from reconciler.store.sqlite import Sqlite

SCRIPTS = Path(__file__).with_name("migrations")
VERSION_TABLE = "reconciler_version"


def known_versions() -> list[str]:
    """Each script's name begins with its revision, and they sort in order."""
    return sorted(path.name.partition("_")[0] for path in SCRIPTS.glob("versions/[0-9]*.py"))


def version_of(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    version: str | None = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    return version


def migrate(connection: sa.Connection, backend: Sqlite) -> None:
    version, known = version_of(connection), known_versions()
    if version == known[-1]:
        return
    if version is not None and version not in known:
        raise ReconcilerError(
            f"the store '{backend.name}' has format {version}, from a newer version of reconciler; "
            f"this one reads up to {known[-1]}, so upgrade it"
        )
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    backend.prepare_to_migrate(connection)
    # Alembic reads the version again inside this transaction, so of several processes only the first migrates.
    connection.exec_driver_sql(backend.begin_writing)
    try:
        command.upgrade(config, "head")
        connection.exec_driver_sql("COMMIT")
    except BaseException:
        connection.invalidate()
        raise
