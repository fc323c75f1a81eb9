"""Runs `carom` inside the test's own process."""

import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from carom.cli.app import main


class Run(NamedTuple):
    code: int
    out: str
    err: str


def run(line, *more):
    """Run `carom LINE MORE...`. The line is split as a shell would; the rest, such as paths, are not."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = main([*shlex.split(line), *map(str, more)])
    return Run(code, out.getvalue(), err.getvalue())


def printed(line, *more):
    """The output of a command that must succeed."""
    result = run(line, *more)
    assert result.code == 0, result.err
    return result.out


def as_json(line, *more):
    """The result of a command that must succeed, by way of --json."""
    return json.loads(printed(line, *more, "--json"))


def refusal(line, *more):
    """The message of a command that must exit 2 and print nothing else."""
    result = run(line, *more)
    assert (result.code, result.out) == (2, ""), result
    assert result.err.count("Error: ") == 1, result.err
    return result.err[result.err.index("Error: ") :].strip()
