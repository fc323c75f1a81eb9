from browsers import browser  # noqa: F401
from visitor import visit  # noqa: F401
