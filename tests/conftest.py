import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and reference values, kept beside the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the outside data and reference values in ../shared are absent")
    return folder


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process: ``cli("moment", 2, 1)``."""
    from symsel.cli.main import main

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["symsel", *map(str, words)])
        try:
            status = main()
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
