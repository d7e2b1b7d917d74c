import pytest
from pydantic import ValidationError

from reconciler.spec.sensors import Source

MAIL = {"host": "mail.example.com", "user": "ops", "password": {"from_env": "P"}}


@pytest.mark.parametrize("typed", ["err", "ERR", "error", "3", 3])
def test_a_priority_as_people_type_it(typed):
    source = Source.model_validate({"journal": {"priority": typed}})
    assert source.written() == {"journal": {"priority": "err"}}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"journal": {"priority": "warnin"}}, "did you mean 'warning'"),
        ({"journal": {"priority": "8"}}, "write 0 to 7"),
        ({"file": {"path": " "}}, "cannot be empty"),
        ({"file": {"path": "/data/in/"}}, "is a directory"),
        ({"file": {"path": "a", "on": []}}, "at least one"),
        ({"log": {"path": "/var/log/*.log"}}, "name one log file"),
        ({"log": {"path": "a", "encoding": "utf-16"}}, "cannot be followed"),
        ({"log": {"path": "a", "encoding": "base64"}}, "not an encoding"),
        ({"mail": MAIL | {"host": "mail.example.com:993"}}, "`port`"),
        ({"mail": MAIL | {"folder": "a\r\nb"}}, "one line"),
        ({"mail": MAIL | {"tls": "none", "ca_file": "ca.pem"}}, "no use"),
        ({"queue": {"url": "broker:5672", "name": "q"}}, "begins amqp://"),
    ],
)
def test_a_mistake_is_explained(source, message):
    with pytest.raises(ValidationError, match=message):
        Source.model_validate(source)
