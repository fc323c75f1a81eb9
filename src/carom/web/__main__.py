"""python -m carom.web writes js/kernel.mjs, for the type checker and editors. Bundles make their own."""

from carom.web.bindings import kernel_module
from carom.web.bundling import SOURCES

(SOURCES / "kernel.mjs").write_text(kernel_module(), "utf-8")
