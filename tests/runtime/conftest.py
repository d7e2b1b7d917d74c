import pytest

from tests.quick import QuickProject


@pytest.fixture
def project(project):
    return QuickProject(project.root)


@pytest.fixture
def any_project(any_project):
    return QuickProject(any_project.root, any_project.db)
