"""Sandboxes that host and join, on loopback."""

import array
import signal
import socket
import subprocess
import unittest
import wave

from karst_cli import BIN
from karst_sandbox import PATIENCE, SMALL, UNEDITED, SandboxTest

DIG = "0 tilt -50\n0.2 dig turn 30\n"
WAIT = "600\n"


def others(frame):
    return {player["name"]: player.get("eye") for player in frame["players"]}


class Together(SandboxTest):
    def host(self, script, *options):
        plan = ("--script", self.write("host.txt", script + WAIT), "--threads", "1")
        host = self.start("--scene", "village", "--host", "--port", "0", *plan, *SMALL, *options)
        return host, f"127.0.0.1:{host.until_has(connected=True)['port']}"

    def stop(self, running):
        running.process.send_signal(signal.SIGTERM)
        return running.ends()[0]

    def test_both_dig_and_see_each_other_and_the_host_keeps_it_all(self):
        host, address = self.host(DIG + "0 tilt 50\n", "--save", "shared.karst")
        before = host.until(lambda frame: frame["mined"] and frame["ticks"] > 60)

        script = self.write("guest.txt", "0.3 back\n0 turn 120\n" + DIG + "0 undo\n" + WAIT)
        guest = self.start("--join", address, "--name", "Ada", "--script", script, *SMALL)
        guest.until(lambda frame: frame["mined"] and frame["ticks"] > 90)
        # Each has fallen into their own hole and come to rest, where the other sees them.
        host.until(lambda frame: others(frame) == {"Ada": guest.frame["eye"]})
        guest.until(lambda frame: others(frame) == {"host": host.frame["eye"]})
        guest.until(lambda frame: frame["hash"] == host.frame["hash"])
        visit = self.stop(guest)
        self.assertEqual((visit["scene"], visit["desyncs"]), ("village", 0))
        self.assertNotIn(visit["hash"], (before["hash"], UNEDITED))

        host.until_has(players=[])
        end = self.stop(host)
        self.assertEqual((end["hash"], end["ops"]), (visit["hash"], visit["ops"]))
        self.assertEqual(end["mined"], before["mined"])
        self.assert_same_end(self.json("shared.karst", "--script", "-", "--frames", 1, *SMALL), end)
        self.replay("shared.karst")

    def test_a_guest_hears_their_own_dig(self):
        _, address = self.host("")
        script = self.write("guest.txt", "2 turn 120 tilt -25\n0.1 dig\n" + WAIT)
        guest = self.start("--join", address, "--script", script, "--record", "out.wav", *SMALL)
        dug = guest.until(lambda frame: frame["mined"])
        guest.until(lambda frame: frame["ticks"] > dug["ticks"] + 30)
        self.assertEqual(self.stop(guest)["eye"], dug["eye"])  # So there were no steps.
        with wave.open(str(self.folder / "out.wav")) as file:
            samples = array.array("h", file.readframes(-1))
        second = 2 * 48000
        self.assertGreater(max(samples[2 * second :]), 4 * max(samples[second : 2 * second]) + 100)

    def in_background(self, *arguments):
        """Starts karst, and gives the first line that it prints."""
        process = self.enterContext(
            subprocess.Popen([BIN / "karst", *arguments], stdout=subprocess.PIPE, encoding="utf-8")
        )
        self.addCleanup(process.kill)
        return process.stdout.readline()

    def test_on_a_server_the_picture_shows_a_player_ahead_and_none_behind(self):
        address = self.in_background("serve", "empty", "--port", "0", "--still").split()[-1]
        view = ("--eye", "0,0,30", "--yaw", 0, "--pitch", 0, "--hud", "off", "--scale", 1, *SMALL)
        pictures = []
        for z in (None, 60, 0):
            if z is not None:
                script = self.folder / self.write("go.txt", f"carve sphere 0 0 {z} 1\n")
                self.in_background("join", address, script, "--stay", "600")
            self.json("--join", address, *view, "--frames", 4, "--screenshot", "seen.png")
            pictures.append((self.folder / "seen.png").read_bytes())
        self.assertEqual(pictures[1], pictures[0])
        self.assertNotEqual(pictures[2], pictures[0])

    def test_a_wrong_key_is_turned_away_and_a_guest_outlives_the_host(self):
        host, address = self.host("", "--key", "open sesame")
        self.refuses(1, "cannot join", "--join", address, "--key", "open barley", "--frames", 1)
        script = self.write("guest.txt", WAIT)
        guest = self.start(
            "--join", address, "--script", script, *SMALL, env={"KARST_KEY": "open sesame"}
        )
        self.stop(host)
        guest.until_has(connected=False)
        self.stop(guest)

    def test_a_signal_ends_the_wait_for_a_silent_server(self):
        silent = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        silent.bind(("127.0.0.1", 0))
        silent.settimeout(PATIENCE)
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with subprocess.Popen(
            [BIN / "karst-sandbox", "--join", address, "--offscreen", "--frames", "1"],
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as guest:
            silent.recv(1)
            guest.send_signal(signal.SIGTERM)
            self.assertIn("interrupted", guest.communicate(timeout=PATIENCE)[1])
        self.assertEqual(guest.returncode, 1)

    def test_options_that_do_not_go_together_are_refused(self):
        self.refuses(2, "only one of --host", "--host", "--join", "127.0.0.1:1")
        self.refuses(2, "go with --host", "--port", 1)
        self.refuses(2, "the server's world", "cave:1", "--join", "127.0.0.1:1")
        self.refuses(2, "ADDRESS:PORT", "--join", "127.0.0.1:x", "--frames", 1)


if __name__ == "__main__":
    unittest.main()
