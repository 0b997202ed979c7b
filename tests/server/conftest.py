"""Fixtures that start the real server process."""

import pytest
from lsp_client import Client


@pytest.fixture(scope="module")
def start_server(program):
    """Return a function that starts a server with command-line `arguments`, and returns a `Client` with `options`."""
    return lambda *arguments, **options: Client([*program, "serve", "--stdio", *map(str, arguments)], **options)


@pytest.fixture(scope="module")
def client(start_server):
    """Yield the client of a server with default settings, which the tests of one module share."""
    with start_server() as client:
        yield client
