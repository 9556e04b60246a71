"""Decomposes the bowl with V-HACD, tuned for speed. Prints the seconds, hulls and volume ratio."""

import time
from typing import Any

import numpy as np
import vhacdx

AROUND = 48  # Segments. With 16 rings to each side of the shell, that makes 3,072 triangles.
RINGS = 16

# Its least resolution and depth for 16 hulls, on one thread. Unshrunk, the hulls cover the bowl.
TUNING = {
    "maxConvexHulls": 16,
    "resolution": 10000,
    "maxRecursionDepth": 4,
    "shrinkWrap": False,
    "asyncACD": False,
}


def make_bowl() -> tuple[Any, Any]:
    """A surface of revolution: up the outside from its pole, and down the inside."""
    angles = np.linspace(0, np.pi / 2, RINGS + 1)[1:]
    profile = [(1.0, angle) for angle in angles] + [(0.8, angle) for angle in angles[::-1]]
    turns = np.arange(AROUND) * 2 * np.pi / AROUND
    points = [
        (r * np.sin(a) * np.cos(turn), -r * np.cos(a), r * np.sin(a) * np.sin(turn))
        for r, a in profile
        for turn in turns
    ]
    pole, last = len(points), len(points) - AROUND
    faces = []
    for here in range(AROUND):
        beside = (here + 1) % AROUND
        faces += [(pole, here, beside), (pole + 1, last + beside, last + here)]
        for ring in range(0, last, AROUND):
            a, b = ring + here, ring + beside
            faces += [(a, a + AROUND, b), (b, a + AROUND, b + AROUND)]
    return np.array([*points, (0, -1, 0), (0, -0.8, 0)]), np.array(faces, np.uint32)


def volume(points: Any, faces: Any) -> float:
    return abs(float(np.linalg.det(points[faces]).sum())) / 6


points, faces = make_bowl()
counted = np.column_stack([np.full(len(faces), 3, np.uint32), faces]).ravel()
seconds = []
for _ in range(5):
    start = time.perf_counter()
    hulls = vhacdx.compute_vhacd(points, counted, **TUNING)
    seconds.append(time.perf_counter() - start)
print(np.median(seconds), len(hulls), sum(volume(*hull) for hull in hulls) / volume(points, faces))
