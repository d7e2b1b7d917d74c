"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, model_validator

T = TypeVar("T")
PAGE = 100
Words = Annotated[str, Field(max_length=200)]
Number = Annotated[int, Field(ge=1, le=10**15)]


class Filters(BaseModel):
    """The query of an address. A form sends its empty fields too, and they mean nothing."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, query: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in query.items() if value != ""}


class Paged(Filters):
    q: Words = Field("", description="Only what contains this text, in any case.")
    page: int = Field(1, ge=1, le=10**6, description=f"Each has {PAGE} rows.")

    def finds(self, *texts: str) -> bool:
        return not self.q or any(self.q.strip().casefold() in text.casefold() for text in texts)

    def cut(self, rows: Sequence[T]) -> list[T]:
        return list(rows[(self.page - 1) * PAGE : self.page * PAGE])
