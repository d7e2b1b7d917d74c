"""Records to JSON and back. A field at its default is left out, so a new field needs no migration."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from reconciler.errors import ReconcilerError

T = TypeVar("T")


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def encode(record: object) -> str:
    return _adapter(type(record)).serializer.to_json(record, by_alias=True, exclude_defaults=True).decode()


def decode(kind: type[T], body: str) -> T:
    try:
        record: T = _adapter(kind).validate_json(body)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise ReconcilerError(
            f"the store holds a damaged {kind.__name__} ({cause}); restore a backup"
        ) from None
    return record
