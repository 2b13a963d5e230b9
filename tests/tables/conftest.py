import pytest

from assignable.tables.read import Upload, read_table


@pytest.fixture(scope="session")
def read():
    """Reads text or bytes as a file."""

    def read(content, **options):
        return read_table(
            Upload("f.csv", content.encode() if isinstance(content, str) else content), **options
        )

    return read
