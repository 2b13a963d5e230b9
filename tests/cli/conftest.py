import json

import pytest

from assignable.cli.main import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        capsys.readouterr()
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run


@pytest.fixture
def diagnose(run):
    def diagnose(*arguments):
        status, out, _ = run("diagnose", *arguments, "--json")
        assert status == 0
        return json.loads(out)

    return diagnose
