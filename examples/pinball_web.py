"""Builds the web pinball as one file that opens from disk. Run it with: python pinball_web.py play.html"""

import base64
import json
import sys
import tempfile
from pathlib import Path

import carom
from carom.plots import outlines

TYPES = {"carom.mjs": "text/javascript", "world.bin": "application/octet-stream", "outlines.json": "application/json"}

world = carom.read_scene(Path(__file__).with_name("pinball.toml"))
page = Path(__file__).with_name("pinball.html").read_text("utf-8")
drawn = [
    (solid.name, path.round(5).tolist()) for solid in world.scene.solids for it in outlines(solid) for path in it.paths
]
with tempfile.TemporaryDirectory() as folder:
    world.export(folder)
    Path(folder, "outlines.json").write_text(json.dumps(drawn))
    # On a server, these three can simply lie beside the page. On a disk, a page may read no other file.
    for name, kind in TYPES.items():
        packed = base64.b64encode(Path(folder, name).read_bytes()).decode()
        page = page.replace(f"./{name}", f"data:{kind};base64,{packed}")
Path(sys.argv[1] if sys.argv[1:] else "play.html").write_text(page, "utf-8")
