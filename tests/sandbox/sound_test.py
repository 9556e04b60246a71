"""The sandbox's sounds, from its recordings and through SDL's driver for files."""

import array
import math
import unittest
import wave

from karst_sandbox import SMALL, SandboxTest


def loudness(samples):
    return math.sqrt(sum(x * x for x in samples) / len(samples))


class Sounds(SandboxTest):
    def record(self, scene, script, *options):
        """Gives the figures, and a function from a span of seconds to the samples of both ears."""
        play = ("--scene", scene, "--script", "-", "--frames", 1, *SMALL, *options)
        figures = self.json(*play, "--record", "out.wav", stdin=script)
        with wave.open(str(self.folder / "out.wav")) as file:
            self.assertEqual(file.getnframes(), 800 * figures["ticks"])
            samples = array.array("h", file.readframes(-1))
        self.assertLess(max(map(abs, samples)), 32500)
        return figures, lambda start, end: samples[2 * int(48000 * start) : 2 * int(48000 * end)]

    def test_digging_and_steps_are_heard_and_change_nothing_in_the_game(self):
        script = "0.5 turn 90\n0.1 dig\n1.4 turn 90\n1 forward\n"
        figures, between = self.record("sealed", script, "--speakers")
        self.assertEqual(loudness(between(0, 0.45)), 0)
        self.assertGreater(loudness(between(0.5, 0.7)), 100)
        self.assertGreater(loudness(between(1.2, 1.4)), 1)  # The cave still rings.
        self.assertGreater(max(between(2, 3)), 4 * max(between(1.8, 2)))
        play = ("--scene", "sealed", "--script", "-", "--frames", 1, *SMALL)
        self.assert_same_end(self.json(*play, stdin=script), figures)

    def test_a_collapse_rumbles_long_after_the_dig(self):
        _, between = self.record("collapse", "1 turn -31 tilt -6\n0.05 dig\n2 turn 0\n")
        self.assertGreater(loudness(between(2, 2.5)), 50)

    def test_the_first_rooms_knock_is_on_the_left(self):
        _, between = self.record("rooms", "0.2 turn 0\n")
        knock = between(0, 0.1)
        self.assertGreater(loudness(knock[::2]), 1.2 * loudness(knock[1::2]))

    def test_the_microphone_is_off_unless_asked_for_and_the_cave_answers_it(self):
        speech = array.array("f", (0.2 * math.sin(i / 9) for i in range(48000)))
        self.write("in.raw", speech.tobytes() * 20)
        files = {"SDL_DISKAUDIOFILE": "out.raw", "SDL_DISKAUDIOFILEIN": "in.raw"}
        env = {"SDL_AUDIODRIVER": "disk"} | files
        play = ("--scene", "sealed", "--script", "-", "--speakers", *SMALL)
        self.succeeds(*play, stdin="0.1 turn 0\n", env=env)
        self.assertEqual(self.files(), ["in.raw"])
        self.succeeds(*play, "--mic", stdin="1.5 turn 0\n", env=env)
        heard = array.array("f", (self.folder / "out.raw").read_bytes())
        self.assertTrue(0.005 < max(heard) < 0.99)

    def test_the_game_goes_on_without_a_device_or_a_microphone(self):
        play = ("--scene", "sealed", "--frames", 1, "--mic", "--speakers", *SMALL)
        run = self.succeeds(*play, env={"SDL_AUDIODRIVER": "absent"})
        self.assertIn("going on without sound", run.stderr)
        run = self.succeeds(*play, env={"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILEIN": "absent"})
        self.assertIn("going on without a microphone", run.stderr)

    def test_options_that_do_not_go_together_and_a_damaged_head_are_refused(self):
        play = ("--scene", "sealed", "--frames", 1, *SMALL)
        self.refuses(2, "give only one of", *play, "--mic", "--mute")
        head = self.write("head.sofa", "no head")
        self.refuses(1, "head.sofa: it is damaged", *play, "--head", head, "--record", "out.wav")


if __name__ == "__main__":
    unittest.main()
