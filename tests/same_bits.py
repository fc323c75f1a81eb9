"""One hash of all that happens in the busy worlds. It must be the same on every processor and system.

python tests/same_bits.py          fails unless the hash is the pinned one
python tests/same_bits.py --pin    pins it, after a change that is meant to alter results
"""

import hashlib
import sys
from pathlib import Path

from busy_worlds import BUSY, future

PIN = Path(__file__).with_name("same-bits.txt")


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


if __name__ == "__main__":
    parts = {name: digest(future(make())) for name, make in BUSY.items()}
    found = digest(repr(parts))
    if sys.argv[1:] == ["--pin"]:
        PIN.write_text(f"{found}\n")
    if found != PIN.read_text().strip():
        sys.exit(f"The hash is {found}, not {PIN.read_text().strip()}. By world: {parts}\n\n{__doc__}")
    print(found)
