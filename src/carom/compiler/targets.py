"""The systems and processors that the engine is built for."""

import platform
import sys
import sysconfig
from typing import NamedTuple

from carom.compiler import CompileError
from carom.kernel.loader import CPU_FEATURES, WEB


class Processor(NamedTuple):
    """In LLVM's words."""

    name: str
    features: str = ""


class Target(NamedTuple):
    system: str  # as in sys.platform
    triple: str
    wheel_tag: str

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86_64")

    @property
    def variants(self) -> list[str]:
        return list(CPU_FEATURES) if self.is_x86 else ["baseline"]

    def processor(self, variant: str) -> Processor:
        if self == BROWSER:
            return Processor("mvp", "+sign-ext,+nontrapping-fptoint,+bulk-memory,+simd128")
        return _X86[variant] if self.is_x86 else Processor("apple-m1" if self.system == "darwin" else "generic")


_X86 = {
    "baseline": Processor("x86-64"),
    "avx2": Processor("x86-64-v3"),
    "avx512": Processor("x86-64-v4", "-prefer-256-bit"),
}
BROWSER = Target(WEB, "wasm32-unknown-unknown", "")
# The libraries need no C library, so one Linux wheel serves both glibc and musl.
TARGETS = {
    "linux-x64": Target("linux", "x86_64-unknown-linux-gnu", "manylinux2014_x86_64.musllinux_1_1_x86_64"),
    "linux-arm64": Target("linux", "aarch64-unknown-linux-gnu", "manylinux2014_aarch64.musllinux_1_1_aarch64"),
    "android-arm64": Target("android", "aarch64-unknown-linux-android21", "android_21_arm64_v8a"),
    "macos-x64": Target("darwin", "x86_64-apple-macosx11.0", "macosx_11_0_x86_64"),
    "macos-arm64": Target("darwin", "arm64-apple-macosx11.0", "macosx_11_0_arm64"),
    "windows-x64": Target("win32", "x86_64-pc-windows-msvc", "win_amd64"),
    "windows-arm64": Target("win32", "aarch64-pc-windows-msvc", "win_arm64"),
}


def host() -> str:
    """The target of this Python, which under emulation is not the machine's."""
    system = {"linux": "linux", "darwin": "macos", "win32": "windows"}.get(sys.platform)
    machine = sysconfig.get_platform().removeprefix("win-") if system == "windows" else platform.machine()
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}.get(machine)
    if f"{system}-{processor}" not in TARGETS or sys.maxsize < 2**32:
        raise CompileError(f"Carom can't be built for {sysconfig.get_platform()}, only for {', '.join(TARGETS)}.")
    return f"{system}-{processor}"
