import pytest

from tests.crash.rig import Rig


def rigged(project):
    rig = Rig(project)
    yield rig
    rig.clean_up()
    assert "".join(faults.read_text() for faults in rig.state.rglob("holder.log")) == ""


@pytest.fixture
def rig(project):
    yield from rigged(project)


@pytest.fixture
def any_rig(any_project):
    """On each database."""
    yield from rigged(any_project)
