import csv
import io
import json
from dataclasses import dataclass

import pytest

from graphalike.cli.main import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def csv(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    def error(self):
        """The message of a refusal, which must be one line with exit status 2."""
        assert (self.status, self.out) == (2, "")
        (line,) = [line for line in self.err.splitlines() if line.startswith("error: ")]
        assert self.err.endswith(f"{line}\n")
        return line


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `graphalike` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return invoke
