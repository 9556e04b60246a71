"""The example game, played alone and together."""

import array
import re
import subprocess
import unittest
import wave

from karst_cli import BIN, CommandTest

FELL_THE_BOULDER = "walk 0.5\nmine\nwait 2\n"


def ore_in(output):
    return int(re.findall(r"You have (\d+) ore", output)[-1])


class GameTest(CommandTest):
    program = "prospector"

    def ore_in_the_hall(self):
        region = "-40,0,-72:40,64,16"
        return self.json("info", "mine.karst", "--region", region, program="karst")["counts"]["ore"]

    def test_a_miner_fells_the_boulder_hears_it_gets_rich_and_comes_back(self):
        first = self.succeeds("play", "mine.karst", stdin="look\n").stdout
        self.assertIn("$$$$$$$$", first)
        boulder = self.ore_in_the_hall()

        played = self.succeeds("play", "mine.karst", "heard.wav", stdin=FELL_THE_BOULDER).stdout
        self.assertRegex(played, r"You hear \d{5} kg crash down ahead of you\.")
        with wave.open(str(self.folder / "heard.wav")) as sound:
            samples = array.array("h", sound.readframes(sound.getnframes()))
        walk = 48000  # Half a second, in two channels.
        self.assertEqual(max(samples[:walk]), 0)
        self.assertGreater(max(samples[walk:]), 3000)

        resumed = self.succeeds("play", "mine.karst", stdin="mine 3\nwait 2\n").stdout
        self.assertIn(f"You have {ore_in(played)} ore, and want", resumed)
        self.assertIn("You are rich!", resumed)
        self.assertEqual(ore_in(resumed) + self.ore_in_the_hall(), boulder)
        self.assertTrue(self.json("replay", "mine.karst", program="karst")["matches"])

    def test_a_host_hears_what_a_guest_brings_down_and_keeps_it(self):
        command = [BIN / self.program, "host", "mine.karst", "127.0.0.1", "0", "our own key"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self.folder, **pipes) as host:
            port = re.fullmatch(r"Hosting on port (\d+)\.\n", host.stdout.readline())[1]
            host.stdout.readline()
            self.refuses(1, "key", "join", "127.0.0.1", port, "another key")
            guest = self.succeeds("join", "127.0.0.1", port, "our own key", stdin=FELL_THE_BOULDER)
            while "crash down" not in (line := host.stdout.readline()):
                self.assertTrue(line, "the host has ended")
            host.communicate("quit\n")
        self.assertEqual(host.returncode, 0)
        self.assertIn("Player 1 is here.", guest.stdout)
        left = self.ore_in_the_hall()
        self.succeeds("new", "mine.karst", "--from", "cave:0", "--force", program="karst")
        self.succeeds("play", "mine.karst")
        self.assertEqual(left + ore_in(guest.stdout), self.ore_in_the_hall())

    def test_it_says_what_is_wrong(self):
        self.refuses(2, "Usage", "join", "127.0.0.1", "many")
        self.refuses(1, "notes.txt", "play", self.write("notes.txt", "not a world"))
        self.assertEqual(
            self.succeeds("play", "mine.karst", stdin="fly\n\nwalk nan\n").stdout.count("Type"), 4
        )


if __name__ == "__main__":
    unittest.main()
