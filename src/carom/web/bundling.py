"""Joins JavaScript modules into one, so that users need no bundler and a page needs no server.

It knows `import { a, b } from "./c.mjs";`, the same with `export`, and `export` before a function, class or const.
"""

import base64
import hashlib
import json
import re
from functools import cache
from pathlib import Path

from carom.kernel import loader
from carom.web.bindings import kernel_module

SOURCES = Path(__file__).with_name("js").resolve()
_LINK = re.compile(r'^(import|export) \{([\w\s,]+)\} from "(\.[^"]+)";\n', re.MULTILINE)
_COMMENT = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)


@cache
def build_id() -> str:
    """Changes with all that gives an image its meaning, and not with the machine."""
    texts = [path.read_text("utf-8") for path in sorted(SOURCES.glob("*.mjs")) if path.name != "kernel.mjs"]
    return hashlib.sha256(repr((*loader.hashes(), kernel_module(), texts)).encode()).hexdigest()[:16]


@cache
def _binary_module() -> str:
    packed = base64.b64encode(loader.compiled_file(loader.WEB).read_bytes()).decode()
    return f"export const WASM = {json.dumps(packed)};\nexport const BUILD_ID = {json.dumps(build_id())};\n"


def _source(path: Path) -> str:
    made = {SOURCES / "kernel.mjs": kernel_module, SOURCES / "binary.mjs": _binary_module}
    return made[path]() if path in made else path.read_text("utf-8")


def bundle(entry: Path) -> str:
    """A module with the exports of `entry` and no imports. It can stand in a page's <script type="module">."""
    scopes: dict[Path, str] = {}
    parts: list[str] = []

    def unlinked(path: Path) -> tuple[str, str]:
        """A module's code, and the list of its exports."""
        text = _source(path)
        exports = _EXPORT.findall(text)

        def link(match: re.Match[str]) -> str:
            verb, names, source = match.groups()
            exports.extend(re.findall(r"\w+", names) if verb == "export" else ())
            return f"const {{{names.replace(' as ', ': ')}}} = {scope_of((path.parent / source).resolve())};\n"

        return _EXPORT.sub("", _LINK.sub(link, text)), ", ".join(exports)

    def scope_of(path: Path) -> str:
        if path not in scopes:
            scopes[path] = f"${path.stem.replace('-', '_')}{len(scopes)}"
            code, exports = unlinked(path)
            parts.append(f"const {scopes[path]} = (() => {{\n{code}return {{ {exports} }};\n}})();\n")
        return scopes[path]

    code, exports = unlinked(entry.resolve())
    whole = _COMMENT.sub("", "\n".join([*parts, f"{code}export {{ {exports} }};\n"]))
    return re.sub(r"<(?=/script|!--)", r"\\x3c", whole, flags=re.IGNORECASE)
