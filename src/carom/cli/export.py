"""`carom export`: a world and the engine, for JavaScript."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from carom.cli.output import note
from carom.cli.run import read_world


def export(file: Path, /, *, output: Annotated[Path, Parameter(alias="-o", metavar="FOLDER")]) -> None:
    """Write carom.mjs, its types and world.bin, to run a world in a browser or in Node with the same results.

    ```
    carom export examples/pool-break.toml -o game
    ```

    Args:
        file: A scene written in TOML, or a saved world (.json).
        output: Where to put them. It is made if need be, and its other files stay.
    """
    for path in read_world(file).world.export(output):
        note(f"Wrote {path}")
