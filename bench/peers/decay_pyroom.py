"""Prints pyroomacoustics' decay time of four cubes, with rough walls and then with mirrors."""

import numpy as np
import pyroomacoustics as pra

RATE = 8000


def decay(edge: float, is_rough: bool) -> float:
    room = pra.ShoeBox(
        [edge] * 3,
        fs=RATE,
        materials=pra.Material(0.3, 0.5 if is_rough else 0.0),
        max_order=2 if is_rough else 50,
        air_absorption=False,
    )
    if is_rough:
        room.set_ray_tracing(n_rays=5000, receiver_radius=edge / 8, energy_thres=1e-12)
    room.add_source(edge * np.array([0.38, 0.58, 0.44]))
    room.add_microphone(edge * np.array([0.6, 0.45, 0.65]))
    room.compute_rir()
    return float(pra.experimental.measure_rt60(room.rir[0][0], fs=RATE, decay_db=30))


print(*(decay(edge, is_rough) for edge in (4, 12, 36, 100) for is_rough in (True, False)))
