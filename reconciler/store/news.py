"""What agents and other systems tell a controller.

It is kept apart from the inbox, so that an agent can be allowed to report without being allowed to command.
"""

import logging
from collections.abc import Collection, Iterable
from typing import Any, get_args

import sqlalchemy as sa

from reconciler.engine.inputs import Began, Ended, Health, Hit, Posted, Raised
from reconciler.errors import ReconcilerError
from reconciler.store.codec import decode, encode
from reconciler.store.store import Store
from reconciler.store.tables import NEWS

News = Began | Ended | Hit | Health | Posted | Raised
KINDS: dict[str, Any] = {kind.__name__: kind for kind in get_args(News)}
_WAITING = sa.select(NEWS.c.id, NEWS.c.kind, NEWS.c.body).where(NEWS.c.system == sa.bindparam("system"))
_OLDEST = _WAITING.order_by(NEWS.c.id).limit(sa.bindparam("limit"))

logger = logging.getLogger(__name__)


def tell(store: Store, system: str, items: Iterable[News]) -> None:
    """The caller holds the transaction, and wakes that system."""
    store.put(NEWS, [{"system": system, "kind": type(item).__name__, "body": encode(item)} for item in items])


def waiting(store: Store, limit: int | None) -> tuple[list[int], list[News]]:
    """The oldest, and the ids by which to `drop` them."""
    rows, items = store.rows(_OLDEST, system=store.system, limit=limit), []
    for id, kind, body in rows:
        try:
            items.append(decode(KINDS[kind], body))
        except (KeyError, ReconcilerError):
            logger.warning("row %d of the table 'news' cannot be read, and is dropped", id)
    return [row[0] for row in rows], items


def drop(store: Store, ids: Collection[int]) -> None:
    if ids:
        store.connection.exec_driver_sql("DELETE FROM news WHERE id = ANY(%s::bigint[])", (str(set(ids)),))
