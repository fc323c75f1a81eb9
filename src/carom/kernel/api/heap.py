"""Blocks from the host's allocator, and the assets that own them."""

from carom.kernel.addresses import (
    add_atomically,
    address_of,
    host_allocate,
    host_free,
    shared_words,
    span_at,
    struct_at,
)
from carom.kernel.dialect import Entry, inlined, kernel
from carom.kernel.state.books import Asset
from carom.kernel.structs import CACHE_LINE, SLOT, Span, Struct

_ASSET_WORDS = Asset.dtype.itemsize // SLOT
_MOST_WORDS = 2**40


class Function(Struct):
    """Stands for a C function."""

    code: int


def size_of(struct: type[Struct]) -> int:
    """In words."""
    return struct.dtype.itemsize // SLOT


@inlined
def words_at(address: int, count: int) -> Span[int]:
    return span_at(address, count)


@inlined
def floats_at(address: int, count: int) -> Span[float]:
    return span_at(address, count)


@inlined
def asset_at(address: int) -> Asset:
    return struct_at(address)


@Entry.native
def use_allocator(calloc: Function, free: Function) -> None:
    """A native host calls this before all else. WebAssembly imports its allocator."""
    shared = words_at(shared_words(), 2)
    shared[0], shared[1] = address_of(calloc), address_of(free)


@kernel
def allocate(words: int) -> int:
    """Zeros that start on a cache line, or 0. Before them lie the host's address, and a link for an asset's chain."""
    given = host_allocate(SLOT * (words + 2) + CACHE_LINE) if 0 <= words <= _MOST_WORDS else 0
    if given == 0:
        return 0
    block = (given + 2 * SLOT + CACHE_LINE - 1) & -CACHE_LINE
    words_at(block - SLOT, 1)[0] = given
    return block


@kernel
def free(block: int) -> None:
    if block != 0:
        host_free(words_at(block - SLOT, 1)[0])


@kernel
def new_asset() -> int:
    address = allocate(_ASSET_WORDS)
    if address != 0:
        asset_at(address).users = 1
    return address


@kernel
def take(asset: Asset, words: int) -> int:
    """Zeros that last as long as the asset. The caller must check `starved` before it uses them."""
    block = allocate(words)
    if block == 0:
        asset.starved = True
        return 0
    words_at(block - 2 * SLOT, 1)[0] = asset.blocks
    asset.blocks = block
    return block


@kernel
def retain(address: int) -> int:
    if address != 0:
        add_atomically(address, 1)
    return address


@kernel
def release(address: int) -> None:
    while address != 0 and add_atomically(address, -1) == 1:
        block, parent = asset_at(address).blocks, asset_at(address).parent
        while block != 0:
            following = words_at(block - 2 * SLOT, 1)[0]
            free(block)
            block = following
        free(address)
        address = parent


@kernel
def clear_words(address: int, count: int) -> None:
    words = words_at(address, count)
    for place in range(count):
        words[place] = 0


@inlined
def mixed(digest: int, word: int) -> int:
    """A step of a hash. It is one-to-one in each argument, so a change to any one word changes the result."""
    product = (digest ^ word) * 0x2545F4914F6CDD1D
    return product ^ ((product >> 29) & 0x7FFFFFFFF)
