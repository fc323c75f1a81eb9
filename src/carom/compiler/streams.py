"""Packs WebAssembly for download. `woven` in web/js/packed.mjs undoes it.

Deflate finds a sixth more to save when the operands of common instructions lie apart from the instructions. Nothing is
parsed: any byte that looks like such an instruction is taken for one, which is just as reversible.
"""

import struct
import zlib
from itertools import accumulate

_OPERANDS = {
    b"\x20": 1,  # local.get
    b"\x21\x22": 1,  # local.set and local.tee
    b"\x44": 8,  # f64.const
    b"\x28\x29\x2b\x36\x37\x39": 2,  # loads and stores
}
"""The bytes that follow each group of instructions into a stream of its own."""


def packed(module: bytes) -> bytes:
    """Deflated: each byte's stream; the width and the start of each stream, in 32 bits; and the streams."""
    stream_of, widths = bytearray(256), [0, *_OPERANDS.values()]
    for stream, codes in enumerate(_OPERANDS, 1):
        for code in codes:
            stream_of[code] = stream
    streams, place = [bytearray() for _ in widths], 0
    while place < len(module):
        stream = stream_of[module[place]]
        streams[0].append(module[place])
        streams[stream] += module[place + 1 : place + 1 + widths[stream]]
        place += 1 + widths[stream]
    starts = accumulate(map(len, streams), initial=len(stream_of) + 8 * len(streams))
    places = (struct.pack("<II", *pair) for pair in zip(widths, starts, strict=False))
    return zlib.compress(b"".join([stream_of, *places, *streams]), 9)
