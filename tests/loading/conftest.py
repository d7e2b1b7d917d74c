import textwrap

import pytest

from reconciler.loading.loader import Loader


class Tree:
    """A definitions directory, loaded in this process."""

    def __init__(self, root):
        self.root = root
        root.mkdir()

    def write(self, text, name="jobs.yaml"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    def validate(self, *documents, env=None):
        """With documents, they replace jobs.yaml first."""
        if documents:
            self.write("\n---\n".join(textwrap.dedent(each).strip("\n") for each in documents) + "\n")
        return Loader(self.root, env).validate()

    def catalog(self, *documents, env=None):
        return self.validate(*documents, env=env).checked()

    def errors(self, *documents, env=None):
        return [each.message for each in self.validate(*documents, env=env).errors]

    def error(self, *documents):
        """The only error."""
        (error,) = self.validate(*documents).errors
        return error

    def warnings(self, *documents):
        loaded = self.validate(*documents)
        loaded.checked()
        return [each.code for each in loaded.problems]


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path / "definitions")
