"""Random scenes, and the laws that must hold in them.

The tests run a few hundred. For a long run with every index checked:

    CAROM_BOUNDSCHECK=1 python -m tests.soak FIRST_SEED COUNT [KIND ...]
"""

from .chains import check_random_chain
from .changes import check_random_changes
from .curves import check_random_curves, check_random_roll
from .forces import check_random_forces
from .invariance import check_invariance
from .jars import check_random_jar
from .laws import energy, watch
from .mechanisms import check_random_carousel, check_random_mechanism
from .piles import check_random_pile
from .rooms import check_random_break, check_random_world

__all__ = ["CHECKS", "check_random_break", "check_random_world", "energy", "watch"]

CHECKS = {
    "rooms": check_random_world,
    "breaks": check_random_break,
    "rolls": check_random_roll,
    "curves": check_random_curves,
    "changes": check_random_changes,
    "forces": check_random_forces,
    "jars": check_random_jar,
    "mechanisms": check_random_mechanism,
    "carousels": check_random_carousel,
    "chains": check_random_chain,
    "piles": check_random_pile,
    "invariance": check_invariance,
}
