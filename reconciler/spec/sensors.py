"""Sources of events, as a Sensor or as a stream's `wait_for`."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reconciler.spec.base import Model, Named, Secret
from reconciler.spec.values import ANY_CASE, Duration, Interval, Many, Name, Pattern

SOURCES = ("file", "log", "event", "interval", "mail", "queue", "journal")


class FileSource(Model):
    """Files that appear, change or go."""

    path: str = Field(description="A path or a glob.")
    on: Many[Annotated[Literal["created", "deleted", "size", "modified"], ANY_CASE]] = Field(
        ("created",), description="The changes that are hits."
    )
    settle: Duration = Field(timedelta(seconds=5), description="How long a file must stay unchanged first.")
    existing: bool | None = Field(
        None, description="Whether files already there are hits; default only for a path with the date in it."
    )


class LogSource(Model):
    """Lines written to a log file."""

    path: str = Field(description="The log file; it need not exist yet.")
    match: Pattern | None = Field(None, description="A pattern to find in the line; default every line.")


class EventSource(Model):
    """Events, chosen by pattern."""

    name: Pattern = Field(description="A pattern for the event's whole name.")
    where: dict[str, Pattern] = Field(default_factory=dict, description="Patterns for its whole values.")
    look_back: Duration = Field(timedelta(), description="Also see events from this long before.")


class MailSource(Model):
    """Messages that arrive in an IMAP folder."""

    host: str = Field(description="The IMAP server.")
    user: str = Field(description="The account.")
    password: Secret = Field(description="Where the account's password is read from.")
    folder: str = Field("INBOX", description="The folder to watch.")
    sender: Pattern | None = Field(None, description="A pattern to find in the sender's address.")
    subject: Pattern | None = Field(None, description="A pattern to find in the subject.")


class QueueSource(Model):
    """Messages on an AMQP queue."""

    url: Secret | str = Field(description="The broker's AMQP URL.")
    name: str = Field(description="The queue.")
    match: Pattern | None = Field(None, description="A pattern to find in the body; default every message.")


class JournalSource(Model):
    """Entries of the systemd journal."""

    unit: str | None = Field(None, description="Only entries of this unit.")
    priority: str | None = Field(None, description="Only entries of this priority, or a more urgent one.")
    match: Pattern | None = Field(None, description="A pattern to find in the message.")


class Source(Model):
    file: FileSource | None = Field(None, description="Watch files.")
    log: LogSource | None = Field(None, description="Watch a log file.")
    event: EventSource | None = Field(None, description="Watch events.")
    interval: Interval | None = Field(None, description="A hit each time this much time has passed.")
    mail: MailSource | None = Field(None, description="Watch a mail folder.")
    queue: QueueSource | None = Field(None, description="Watch a message queue.")
    journal: JournalSource | None = Field(None, description="Watch the system's event log.")


class WaitFor(Source):
    """What an event job waits for."""

    approval: str | None = Field(None, description="A question, answered with `reconciler approve`.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self._exactly_one(*SOURCES, "approval")
        return self


class Sensor(Named, Source):
    """Watches without pause, and raises event:NAME for each hit."""

    agent: Name | None = Field(None, description="The agent that watches; default the scheduler's host.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self._exactly_one(*SOURCES)
        return self
