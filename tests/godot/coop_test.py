"""A headless server and two clients, on this machine's loopback."""

import unittest

from karst_godot import SuiteTest, free_port


class CoopTest(SuiteTest):
    def play_over(self, kind):
        port, options = free_port(), ["--max-fps", 60]
        server = self.start_suite("coop", "server", kind, port, options=options)
        self.wait_for(server, "HOSTING")
        first = self.start_suite("coop", "guest", kind, port, "first", options=options)
        self.wait_for(server, "LATE")
        late = self.start_suite("coop", "guest", kind, port, "late", options=options)
        first, late, server = map(self.finish_suite, (first, late, server))

        self.assertNotEqual(server["hashes"][0], "0")
        self.assertEqual(first["hashes"], server["hashes"])
        self.assertEqual(late["hashes"], server["hashes"])
        for guest in first, late:
            dug = server["authors"][guest["peer"]]
            self.assertGreater(dug, 100)
            self.assertEqual(guest["authors"][guest["peer"]], dug)
        self.assertEqual(first["authors"][late["peer"]], server["authors"][late["peer"]])
        self.assertNotIn(first["peer"], late["authors"])

    def test_enet(self):
        self.play_over("enet")

    def test_websocket(self):
        self.play_over("websocket")


if __name__ == "__main__":
    unittest.main()
