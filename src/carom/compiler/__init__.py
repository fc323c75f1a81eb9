"""Turns the kernel's Python into libraries. It runs when the package is built, and in a checkout after an edit.

catalogue finds the functions, lowering turns each into LLVM's IR with Numba, machine_code joins and optimises
them for a target, and linking makes the library. build runs those steps side by side, and caches their results.
"""


class CompileError(Exception):
    """A fault in the kernel's source or in the tools, with a message that needs no traceback."""
