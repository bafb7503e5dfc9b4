"""Other programs check our output. They need `reignsim` on the PATH; `.ci/run` installs the rest."""

import json
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_project(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])


@pytest.fixture
def reignsim():
    def call(*words):
        done = subprocess.run(["reignsim", *map(str, words), "--json"], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return call
