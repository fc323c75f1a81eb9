"""A sample of the soak's curved and changing scenes."""

import pytest
from soak import CHECKS


@pytest.mark.parametrize("kind", ["rolls", "curves", "changes"])
@pytest.mark.parametrize("first", [0, 20, 40])
def test_random_scenes(kind, first):
    for seed in range(first, first + 20):
        CHECKS[kind](seed)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        ("rolls", 66),
        ("curves", 69),
        ("curves", 144),
        ("curves", 252),
        ("curves", 717),
        ("curves", 11201),
        ("curves", 13388),
        ("curves", 60047),
        ("curves", 60236),
        ("curves", 60388),
        ("curves", 62714),
        ("chains", 722),
        ("chains", 920),
        ("chains", 3870),
        ("chains", 4692),
        ("chains", 5626),
        ("chains", 62021),
        ("chains", 62113),
        ("carousels", 13),
        ("carousels", 62),
        ("carousels", 9925),
        ("carousels", 50044),
        ("mechanisms", 403),
        ("mechanisms", 2189),
        ("forces", 167),
        ("forces", 198),
        ("forces", 4578),
        ("changes", 77),
        ("changes", 88),
        ("changes", 460),
        ("changes", 597),
        ("changes", 851),
        ("changes", 6217),
        ("changes", 11363),
    ],
)
def test_seeds_that_once_failed(kind, seed):
    CHECKS[kind](seed)


@pytest.mark.parametrize("seed", range(8))
def test_random_piles(seed):
    CHECKS["piles"](seed)


@pytest.mark.parametrize("seed", [*range(20), 53, 75])
def test_random_forces(seed):
    CHECKS["forces"](seed)


@pytest.mark.parametrize("kind", ["mechanisms", "carousels"])
def test_random_mechanisms(kind):
    for seed in range(12):
        CHECKS[kind](seed)


@pytest.mark.parametrize("seed", range(12))
def test_laws_of_invariance(seed):
    CHECKS["invariance"](seed)
