"""What all models share: strict keys, and the keys that every document may have."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from reconciler.spec.values import Many, Name


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, serialize_by_alias=True)

    def written(self) -> dict[str, Any]:
        """This model in the file's own terms, without defaults. Validating the result gives it back."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def _exactly_one(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            raise ValueError(f"give exactly one of {', '.join(keys)}{found}")


class Described(Model):
    description: str = Field("", description="What this is for, in your own words.")
    labels: dict[str, str] = Field(default_factory=dict, description="Tags to select by, as in --label K=V.")


class Document(Described):
    environments: Many[Name] = Field((), description="The values of --env in which this document exists.")


class Named(Document):
    name: Name = Field(description="Letters, digits, '_' and '-'; at most 100, case-sensitive.")


class Secret(Model):
    """A value that is read where and when it is used, and never stored."""

    from_env: str | None = Field(None, description="The environment variable that holds the value.")
    from_file: str | None = Field(None, description="The file that holds the value.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self._exactly_one("from_env", "from_file")
        return self
