"""Builds the model's values from the structs of scene files and saved worlds, which use its field names."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from carom.files.worlds.documents import Document
from carom.model.scene import SOLID_KINDS, Bulk
from carom.model.shapes import Shape

SHAPES: dict[str, type[Shape]] = {kind.__name__.lower(): kind for kind in SOLID_KINDS}


class Builder:
    """Knows which class of the model each struct stands for. A shape's struct is known by its tag."""

    def __init__(self, makers: Mapping[type, Callable[..., Any]]) -> None:
        self._makers = makers

    def build(self, value: Any) -> Any:
        """The model's value for a struct, or for each struct in a list. Anything else is returned as it is."""
        if isinstance(value, list | tuple) and not _ends_in_number(value):
            return [self.build(item) for item in value]
        if not isinstance(value, msgspec.Struct):
            return value
        make = self._makers.get(type(value)) or SHAPES[str(value.__struct_config__.tag)]
        return make(**self.arguments(value))

    def arguments(self, struct: msgspec.Struct, names: Iterable[str] | None = None) -> dict[str, Any]:
        """Those of a struct's fields that were given, built."""
        values = {name: getattr(struct, name) for name in names or struct.__struct_fields__}
        return {name: self.build(value) for name, value in values.items() if value is not msgspec.UNSET}

    def build_each(self, document: Document, key: str, structs: Iterable[msgspec.Struct]) -> list[Any]:
        built, bulk = [], Bulk()
        for index, struct in enumerate(structs):
            with document.at(key, index):
                built.append(self.build(struct))
                bulk.add(built[-1])  # as they come, since a few lines can stand for a huge shape
        return built


def _ends_in_number(items: Any) -> bool:
    """Such a list holds only numbers, and may hold millions."""
    while isinstance(items, list | tuple) and items:
        items = items[-1]
    return isinstance(items, int | float)
