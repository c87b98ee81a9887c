"""The `entropick` command inside the test's own process, which saves seconds of imports."""

import os
from subprocess import CompletedProcess
from unittest.mock import patch

from click.testing import CliRunner

from entropick.cli import main
from tests.servers import FAILING_PROXY, clean_environment


def invoke(*arguments):
    """A command that starts a service needs a process of its own: `tests.servers.entropick` gives it one."""
    words = [str(argument) for argument in arguments]
    with patch.dict(os.environ, clean_environment(**FAILING_PROXY), clear=True):
        result = CliRunner().invoke(main, words, prog_name="entropick", catch_exceptions=False)
    return CompletedProcess(words, result.exit_code, result.stdout, result.stderr)
