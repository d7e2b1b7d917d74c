import pytest

from tests.conftest import Project
from tests.web.estate import ESTATE
from tests.web.site import serving


def _serve(tmp_path_factory, db=None):
    project = Project(tmp_path_factory.mktemp("site"), db)
    project.write(ESTATE)
    (project.root / "definitions/in").mkdir()
    return serving(project)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with _serve(tmp_path_factory) as running:
        yield running


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def any_site(request, tmp_path_factory):
    shared = request.param == "postgres"
    db = request.getfixturevalue("cluster").new_database() if shared else None
    with _serve(tmp_path_factory, db) as running:
        yield running
