"""What differs between the two databases: the connection, the locks, and how the scheduler is woken."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, IntegrityError

from reconciler.errors import ReconcilerError


class StoreError(ReconcilerError):
    """The database is locked, full, damaged or out of reach."""


class Disconnected(StoreError):
    """The connection is gone, and any lock with it. A commit that was under way may or may not have been made."""


class Backend(ABC):
    """One connection. The writer's lock is held by whoever steps the engine: the scheduler or, while there is
    none, an operator's command."""

    name: str
    """Where the store is. It holds no password."""
    shared: bool
    """Whether other hosts can reach it: agents, a standby, other systems."""
    engine: sa.Engine
    begin_writing: str
    begin_reading: str
    begin_migrating: str

    def __init__(self) -> None:
        with self.explaining():
            self.connection = self.engine.connect()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise StoreError(f"cannot use the store '{self.name}': {error.orig}") from error

    def run(self, statement: str, rows: list[dict[str, Any]] | None = None) -> None:
        """Carry out compiled SQL that gives no result: once, or once for each row."""
        self.connection.exec_driver_sql(statement, rows)

    def close(self) -> None:
        self.connection.close()

    def check_in_use(self) -> None:  # noqa: B027
        """Refuse if another store has taken this one's place."""

    def prepare_to_migrate(self) -> None:  # noqa: B027
        """Do what cannot be done inside the migration's transaction."""

    @abstractmethod
    def another(self) -> "Backend":
        """A second connection, which holds no lock."""

    @abstractmethod
    def home(self, state: Path) -> Path:
        """Where, in a state directory, the scheduler of this store keeps its spool and its logs."""

    @abstractmethod
    def lead(self) -> bool:
        """Become the scheduler, until `close`. False if there is one, for which a standby may wait."""

    @abstractmethod
    def is_served(self) -> bool: ...

    @abstractmethod
    def lock_writer(self, wait: bool) -> bool: ...

    @abstractmethod
    def unlock_writer(self) -> None: ...

    @abstractmethod
    def listen(self) -> int:
        """A descriptor that becomes readable at each `wake`, until `heard`."""

    @abstractmethod
    def heard(self) -> None: ...

    @abstractmethod
    def wake(self) -> None:
        """Tell the scheduler, if there is one, to read its inbox. It also looks by itself."""
