"""Pins what users may rely on. After adding to it, run `python tests/test_public_api.py` and review the diff."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path
from types import ModuleType

from cyclopts import App

import carom
from carom.cli.app import COMMANDS

PINNED = Path(__file__).with_name("public-api.txt")
_PLAIN_DEFAULTS = (bool, int, float, str, tuple, type(None))


def signature(function):
    """Names, order, kinds and plain defaults. Annotations may change."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        plain = parameter.default is parameter.empty or isinstance(parameter.default, _PLAIN_DEFAULTS)
        parameters.append(parameter.replace(annotation=parameter.empty, default=parameter.default if plain else ...))
    return str(inspect.Signature(parameters))


def class_lines(path, kind):
    made_by_users = kind.__module__.startswith("carom.model") or kind is carom.World or kind is carom.Scatter
    yield path + (signature(kind) if made_by_users and not issubclass(kind, Exception) else "")
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    own = [name for base in kind.__mro__ if base.__module__.startswith("carom") for name in vars(base)]
    for name in sorted({*fields, *own, *inspect.get_annotations(kind)}):
        if not name.startswith("_"):
            member = getattr(kind, name, None)
            yield f"{path}.{name}{signature(member) if inspect.isfunction(member) or inspect.ismethod(member) else ''}"


def module_lines(module):
    for name in sorted(module.__all__):
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if isinstance(value, ModuleType):
            yield from module_lines(value)
        elif inspect.isclass(value):
            yield from class_lines(path, value)
        else:
            yield path + (signature(value) if callable(value) else "")


def command_lines():
    for command in COMMANDS:
        app = App(default_command=getattr(import_module(f"carom.cli.{command}"), command))
        for argument in app.assemble_argument_collection():
            if argument.show and not argument.children:
                yield f"carom {command} " + " ".join(name for name in argument.parameter.name)


def surface():
    return [*module_lines(carom), *sorted(command_lines())]


def test_the_public_surface_is_as_pinned():
    assert surface() == PINNED.read_text("utf-8").splitlines()


def test_the_reference_names_everything_public():
    words = set(re.findall(r"\w+", (PINNED.parents[1] / "docs" / "api.md").read_text("utf-8")))
    names = {re.match(r"[\w.]+", line)[0].split(".")[-1] for line in module_lines(carom)}
    assert sorted(names - words) == []


if __name__ == "__main__":
    PINNED.write_text("\n".join(surface()) + "\n", "utf-8")
