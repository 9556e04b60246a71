"""Labels the air in level.air with SciPy, and prints the seconds and the components."""

import time

import numpy as np
from scipy import ndimage

air = np.unpackbits(np.fromfile("level.air", np.uint8)).view(bool).reshape(1280, 512, 1280)
start = time.perf_counter()
_, components = ndimage.label(air)
print(time.perf_counter() - start, components)
