"""The functions behind `math.exp`, `log`, `sin`, `cos`, `atan2`, `floor` and `**` in kernels.

Each system's own library rounds these differently. Here they are made of additions, multiplications and divisions
alone, so they give the same bits everywhere, and they have no branch that keeps a loop from being vectorised.
The series are Taylor's. Results are within two units in the last place, except where a function says otherwise.
"""

import math
import struct

from carom.kernel.dialect import inlined

_ROUNDER = 1.5 * 2**52
"""Adding this rounds to a whole number, which is left in the sum's low bits."""
_SPLITTER = float(2**27 + 1)
_FRACTION_BITS, _BIAS = 52, 1023
_SMALLEST_NORMAL, _LIFT = math.ldexp(1.0, -1022), 54
_LIFTED = float(2**_LIFT)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
# Constants as sums of doubles. The head of ln 2 is short, so that its product with an exponent is exact.
_LN2, _LN2_REST = 0.6931471803691238, 1.9082149292705877e-10
_HALF_PI, _HALF_PI_REST, _HALF_PI_LAST = 1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33
_ATAN_HALF, _ATAN_HALF_REST = 0.4636476090008061, 2.2698777452961687e-17
# Highest power first, without the leading terms.
_EXP_TERMS = tuple(1 / math.factorial(n) for n in range(13, 1, -1))
_SIN_TERMS = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
_COS_TERMS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 1, -1))
_LOG_TERMS = tuple(2 / (2 * n + 1) for n in range(11, 0, -1))
_ATAN_TERMS = tuple((-1) ** n / (2 * n + 1) for n in range(14, 0, -1))


def bits_of(x: float) -> int:
    return int(struct.unpack("q", struct.pack("d", x))[0])


def from_bits(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("Q", bits % 2**64))[0])


@inlined
def _exact_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and what rounding lost (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


@inlined
def _halves(a: float) -> tuple[float, float]:
    spread = a * _SPLITTER
    head = spread - (spread - a)
    return head, a - head


@inlined
def _exact_product(a: float, b: float) -> tuple[float, float]:
    """The rounded product, and what rounding lost (Dekker)."""
    a_head, a_tail = _halves(a)
    b_head, b_tail = _halves(b)
    product = a * b
    return product, ((a_head * b_head - product) + a_head * b_tail + a_tail * b_head) + a_tail * b_tail


@inlined
def floor(x: float) -> float:
    if not abs(x) < 2.0**_FRACTION_BITS:
        return x
    shift = math.copysign(2.0**_FRACTION_BITS, x)
    nearest = (x + shift) - shift
    return nearest - 1.0 if nearest > x else nearest


@inlined
def _exp_of_sum(x: float, rest: float) -> float:
    bounded = 710.0 if x > 710.0 else -746.0 if x < -746.0 else x
    rounded = bounded * (1.0 / (_LN2 + _LN2_REST)) + _ROUNDER
    doublings = rounded - _ROUNDER
    r, r_rest = _exact_sum(bounded - doublings * _LN2, (rest if bounded == x else 0.0) - doublings * _LN2_REST)
    series = 0.0
    for term in _EXP_TERMS:
        series = series * r + term
    # Two factors, as one could not reach the ends of the range.
    exponent = bits_of(rounded) - bits_of(_ROUNDER)
    half = exponent >> 1
    first = from_bits((half + _BIAS) << _FRACTION_BITS)
    second = from_bits((exponent - half + _BIAS) << _FRACTION_BITS)
    return (1.0 + (r + (r_rest + r * r * series))) * first * second


@inlined
def exp(x: float) -> float:
    return _exp_of_sum(x, 0.0)


@inlined
def _log_as_sum(x: float) -> tuple[float, float]:
    """With x = 2^k m and m near 1, this is k ln 2 + 2 atanh((m - 1) / (m + 1))."""
    tiny = x < _SMALLEST_NORMAL
    bits = bits_of(x * _LIFTED if tiny else x)
    exponent = (bits - _ROOT_HALF_BITS) >> _FRACTION_BITS
    m = from_bits(bits - (exponent << _FRACTION_BITS))
    doublings = from_bits(bits_of(_ROUNDER) + exponent - (_LIFT if tiny else 0)) - _ROUNDER
    divisor, divisor_rest = _exact_sum(m, 1.0)
    s = (m - 1.0) / divisor
    back, back_rest = _exact_product(s, divisor)
    s_rest = (((m - 1.0) - back) - back_rest - s * divisor_rest) / divisor
    square, series = s * s, 0.0
    for term in _LOG_TERMS:
        series = series * square + term
    head, rest = _exact_sum(doublings * _LN2, 2.0 * s)
    head, rest = _exact_sum(
        head, rest + (doublings * _LN2_REST + (2.0 * s_rest * (1.0 + square) + s * square * series))
    )
    if (x > 0.0) & (x < math.inf):
        return head, rest
    return -math.inf if x == 0.0 else x if x > 0.0 else math.nan, 0.0


@inlined
def log(x: float) -> float:
    return _log_as_sum(x)[0]


@inlined
def power(x: float, y: float) -> float:
    """For exponents beyond 100, the error can reach 20 units in the last place."""
    head, rest = _log_as_sum(abs(x))
    product, product_rest = _exact_product(y, head)
    size = 1.0 if (y == 0.0) | (abs(x) == 1.0) else _exp_of_sum(product, product_rest + y * rest)
    if floor(y) != y:
        return math.nan if (x < 0.0) & (x > -math.inf) else size
    return size if floor(0.5 * y) == 0.5 * y else math.copysign(size, x)


@inlined
def whole_power(x: float, n: int) -> float:
    """By squaring, so a constant exponent leaves only its multiplications."""
    result, left = 1.0, abs(n)
    while left > 0:
        if left & 1:
            result *= x
        x *= x
        left >>= 1
    return result if n >= 0 else 1.0 / result


@inlined
def power_of_int(x: int, n: int) -> int:
    result = 1
    for _ in range(n):
        result *= x
    return result


@inlined
def _turned_sine(x: float, quarter_turns: int) -> float:
    """sin(x + quarter_turns pi / 2). Beyond 1e14 radians it is only sure to lie within [-1, 1]."""
    rounded = x * (1.0 / _HALF_PI) + _ROUNDER
    quarters = rounded - _ROUNDER
    first, first_rest = _exact_product(quarters, _HALF_PI)
    second, second_rest = _exact_product(quarters, _HALF_PI_REST)
    r, lost = _exact_sum(x - first, -first_rest)
    r, rest = _exact_sum(r, -second)
    rest += lost - second_rest - quarters * _HALF_PI_LAST
    if not abs(r) + abs(rest) <= 1.0:
        r = rest = x - x
    square, odd, even = r * r, 0.0, 0.0
    for term in _SIN_TERMS:
        odd = odd * square + term
    for term in _COS_TERMS:
        even = even * square + term
    sine = r + (r * square * odd + rest * (1.0 - 0.5 * square))
    cosine = 1.0 - (0.5 * square - (square * square * even - r * rest))
    quadrant = bits_of(rounded) + quarter_turns
    value = cosine if quadrant & 1 else sine
    return -value if quadrant & 2 else value


@inlined
def sin(x: float) -> float:
    return x if x == 0.0 else _turned_sine(x, 0)


@inlined
def cos(x: float) -> float:
    return _turned_sine(x, 1)


@inlined
def atan2(y: float, x: float) -> float:
    steep = abs(y) > abs(x)
    low, high = (abs(x), abs(y)) if steep else (abs(y), abs(x))
    slope = low / high if low != high else 0.0 if low == 0.0 else 1.0
    # The series runs from the nearest of the slopes 0, 1/2 and 1.
    near, base, base_rest = 0.0, 0.0, 0.0
    if slope > 0.3:
        near, base, base_rest = 0.5, _ATAN_HALF, _ATAN_HALF_REST
    if slope > 0.7:
        near, base, base_rest = 1.0, 0.5 * _HALF_PI, 0.5 * _HALF_PI_REST
    u = (slope - near) / (1.0 + slope * near)
    square, series = u * u, 0.0
    for term in _ATAN_TERMS:
        series = series * square + term
    angle = base + (u + (base_rest + u * square * series))
    backward = bits_of(x) < 0
    quarters = 1.0 if steep else 2.0 if backward else 0.0
    turned = -angle if steep != backward else angle
    return math.copysign(quarters * _HALF_PI + (turned + quarters * _HALF_PI_REST), y)
