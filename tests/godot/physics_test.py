"""Bodies on the addon's colliders, in both of Godot's physics engines."""

import unittest

from karst_godot import SuiteTest


class PhysicsTest(SuiteTest):
    def run_with(self, engine):
        self.settings(f'[physics]\n3d/physics_engine="{engine}"\n')
        self.assertIn(engine[:4], self.suite("physics")["engine"])

    def test_godot_physics(self):
        self.run_with("GodotPhysics3D")

    def test_jolt(self):
        self.run_with("Jolt Physics")


if __name__ == "__main__":
    unittest.main()
