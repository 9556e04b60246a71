"""example-embed: the ring shows exactly where geometry says that no rock is in front of it."""

import math
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
    "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
    "VK_LOADER_DEBUG": "layer",
}

# The example's scene.
EYE, YAW, PITCH, FOV = (20, 22, 44), math.radians(-23), math.radians(-26), math.radians(50)
BLOCKS = [((-5, -60, -5), (5, 99, 5)), ((12, -60, -4), (24, 1, 8))]
RING_RADIUS, TUBE_RADIUS = 17, 2.5
FACETS = 0.04  # How far the mesh may lie from the true ring, in voxels.


def predict(kind, left, above, corner):
    if kind == 4:
        guess = left + above - corner
        return min((left, above, corner), key=lambda value: abs(guess - value))
    return (0, left, above, (left + above) // 2)[kind]


def read_png(data):
    """Rows of bytes, and the bytes in a pixel."""
    width, height, _, kind = struct.unpack(">IIBB", data[16:26])
    step, packed, at = {2: 3, 6: 4}[kind], b"", 8
    while at < len(data):
        size, name = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    raw, stride = zlib.decompress(packed), width * step + 1
    rows = [bytes(step + width * step)]  # Padded with zeros above and to the left.
    for start in range(0, height * stride, stride):
        row, above = bytearray(step) + raw[start + 1 : start + stride], rows[-1]
        for i in range(step, len(row)):
            row[i] = row[i] + predict(raw[start], row[i - step], above[i], above[i - step]) & 255
        rows.append(row)
    return [row[step:] for row in rows[1:]], step


def ray(x, y, width, height):
    scale = 2 * math.tan(FOV / 2) / height
    right, up = (x + 0.5 - width / 2) * scale, (height / 2 - y - 0.5) * scale
    ahead = math.cos(PITCH) - up * math.sin(PITCH)
    way = (
        right * math.cos(YAW) + ahead * math.sin(YAW),
        up * math.cos(PITCH) + math.sin(PITCH),
        right * math.sin(YAW) - ahead * math.cos(YAW),
    )
    return [part / math.hypot(*way) for part in way]


def to_block(way, low, high):
    slabs = [sorted((end[i] - EYE[i]) / way[i] for end in (low, high)) for i in range(3)]
    enter, leave = max(slab[0] for slab in slabs), min(slab[1] for slab in slabs)
    return enter if 0 < enter < leave else math.inf


def to_ring(way, tube):
    distance = 30.0
    while distance < 80:
        x, y, z = (EYE[i] + distance * way[i] for i in range(3))
        gap = math.hypot(math.hypot(x, z) - RING_RADIUS, y) - tube
        if gap < 1e-3:
            return distance
        distance += gap
    return math.inf


class Embed(unittest.TestCase):
    def test_the_ring_is_hidden_where_rock_is_nearer(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "ring.png"
        program = Path(os.environ["KARST_BIN"]) / "example-embed"
        run = subprocess.run(
            [program, path],
            env=os.environ | VALIDATION,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertRegex(run.stderr, "Insert.* layer .?VK_LAYER_KHRONOS_validation")
        self.assertNotRegex(run.stdout, "Validation Error|VUID-|SYNC-HAZARD")

        rows, step = read_png(path.read_bytes())
        width, height = len(rows[0]) // step, len(rows)
        shown, hidden = 0, 0
        for y in range(0, height, 4):
            for x in range(y // 4 % 4, width, 4):
                way = ray(x, y, width, height)
                rock = min(to_block(way, *block) for block in BLOCKS)
                red, _, blue = rows[y][x * step : x * step + 3]
                is_ring = blue > red + 60
                if to_ring(way, TUBE_RADIUS + FACETS) >= rock:
                    self.assertFalse(is_ring, (x, y))
                    hidden += rock < math.inf and to_ring(way, TUBE_RADIUS) < math.inf
                elif to_ring(way, TUBE_RADIUS - FACETS) < rock:
                    self.assertTrue(is_ring, (x, y))
                    shown += 1
        self.assertGreater(shown, 2000)
        self.assertGreater(hidden, 400)


if __name__ == "__main__":
    unittest.main()
