"""karst listen, judged by the files that it writes."""

import math
import struct
import unittest
import wave

from karst_cli import CommandTest

ROOM = "carve box -20 -20 -20 20 20 20\n"
SOFT_ROCK = '[{"name": "rock", "absorption": 0.3}]'
PLACES = ("--at", "10,0,0", "--from", "-10,0,0")


def wav(data, rate=22050, channels=1, tag=1, bits=16):
    width = channels * bits // 8
    form = struct.pack("<IHHIIHH", 16, tag, channels, rate, rate * width, width, bits)
    body = b"WAVEfmt " + form + b"data" + struct.pack("<I", len(data)) + data
    return b"RIFF" + struct.pack("<I", len(body)) + body


def flac_header(frames):
    form = 48000 << 44 | 15 << 36 | frames  # One channel of 16 bits.
    return b"fLaC\x80\0\0\x22" + struct.pack(">HH6xQ16x", 4096, 4096, form)


def tone(hertz, frames, channels=1):
    values = (round(3000 * math.sin(math.tau * hertz * i / 22050)) for i in range(frames))
    return b"".join(struct.pack("<h", value) * channels for value in values)


class Listen(CommandTest):
    def arguments(self, edits=ROOM):
        edits, rock = self.write("edits.txt", edits), self.write("rock.json", SOFT_ROCK)
        return ("listen", "solid", "--edits", edits, "--materials", rock, "-o", "out.wav")

    def ears(self, rate):
        with wave.open(str(self.folder / "out.wav")) as file:
            self.assertEqual(file.getparams()[:3], (2, 2, rate))
            samples = struct.unpack(f"<{2 * file.getnframes()}h", file.readframes(-1))
        return samples[::2], samples[1::2]

    def test_a_knock_on_the_left_is_earlier_and_louder_there_until_one_turns_round(self):
        for yaw, nearer in [(0, 0), (180, 1)]:
            figures = self.json(*self.arguments(), *PLACES, "--yaw", yaw, "--plot", "plot.png")
            ears = [ear[:128] for ear in self.ears(48000)]
            peaks = [max(map(abs, ear)) for ear in ears]
            onsets = [next(i for i, x in enumerate(ear) if abs(x) > 50) for ear in ears]
            self.assertGreater(peaks[nearer], 2 * peaks[1 - nearer])
            self.assertAlmostEqual((onsets[1 - nearer] - onsets[nearer]) / 48, 0.65, delta=0.12)
        self.assertAlmostEqual(figures["rt60"], 0.161 * 4 / 6 / -math.log(0.7), delta=0.02)
        self.assertAlmostEqual(figures["direct_gain"], 0.5, places=4)
        self.assertEqual((self.folder / "plot.png").read_bytes()[1:4], b"PNG")

    def test_the_output_has_the_sounds_rate_and_goes_on_while_the_room_rings(self):
        outputs = []
        for channels in (1, 2):
            sound = self.write("in.wav", wav(tone(440, 2205, channels), channels=channels))
            self.succeeds(*self.arguments(), *PLACES, "--sound", sound, "--speakers")
            outputs.append(self.ears(22050))
        self.assertEqual(outputs[0], outputs[1])
        self.assertTrue(any(outputs[0][0][4410:]))

    def test_floats_can_be_written_and_read_again(self):
        frames = self.json(*self.arguments(), *PLACES, "--float", "--rate", 32000)["frames"]
        self.assertEqual((self.folder / "out.wav").stat().st_size, 58 + 8 * frames)
        (self.folder / "out.wav").rename(self.folder / "in.wav")
        self.assertEqual(self.json(*self.arguments(), *PLACES, "--sound", "in.wav")["rate"], 32000)

    def test_a_wall_muffles_and_a_hole_lets_sound_round(self):
        wall = ROOM + "fill box -5 -20 -20 5 20 20 rock\n"
        walled = self.json(*self.arguments(wall), *PLACES, "--speakers")
        self.assertAlmostEqual(walled["direct_gain"], math.sqrt(0.7 * 0.01) / 2, places=3)
        hole = wall + "carve box -5 -6 8 5 6 20\n"
        holed = self.json(*self.arguments(hole), *PLACES, "--speakers")
        self.assertGreater(holed["direct_gain"], 1.5 * walled["direct_gain"])
        self.assertGreater(holed["direction"][2], 0.5)

    def test_open_sky_has_no_decay_and_rock_gets_a_note(self):
        self.assertEqual(self.json("listen", "empty", *PLACES, "-o", "out.wav")["rt60"], 0)
        self.assertIn("not in air", self.succeeds(*self.arguments(""), *PLACES).stderr)

    def test_silence_gets_a_note(self):
        far = ("--at", "0,0,0", "--from", "200,0,0")
        self.assertIn("nothing is heard", self.succeeds(*self.arguments(), *far).stderr)
        self.assertEqual(self.succeeds(*self.arguments(), *PLACES).stderr, "")

    def test_water_muffles_and_does_not_silence(self):
        pool = ROOM + "pour box -20 -20 -20 20 10 20 water\n"
        gains = self.json(*self.arguments(pool), *PLACES)["gains"]
        for band, (absorption, transmission) in enumerate([(0.02, 0.8), (0.04, 0.4), (0.07, 0.1)]):
            self.assertAlmostEqual(
                gains[band], math.sqrt((1 - absorption) * transmission**2), places=3
            )

    def test_damaged_files_are_named_and_nothing_is_written(self):
        def floats(*values):
            return wav(struct.pack(f"<{len(values)}f", *values), tag=3, bits=32)

        arguments = (*self.arguments(), *PLACES)
        for words, content in [
            ("it is damaged, or is not a sound file", b""),
            ("it is damaged, or is not a sound file", b"knock knock" * 20),
            ("it is cut short", wav(tone(440, 2000))[:1000]),
            ("it is cut short", b"FORM" + struct.pack(">I", 4000) + b"AIFF" + bytes(100)),
            ("it is longer than the limit", flac_header(frames=1 << 27)),
            ("it holds no sound", wav(b"")),
            ("sample 1 is nan", floats(0, math.nan)),
            ("sample 0 is 30000", floats(30000)),
            ("the sample rate of 1 Hz", wav(tone(440, 20), rate=1)),
        ]:
            with self.subTest(words):
                sound = self.write("in.wav", content)
                self.refuses(1, f"in.wav: {words}", *arguments, "--sound", sound)
        self.refuses(1, "in.wav: it is damaged, or is not a SOFA", *arguments, "--head", "in.wav")
        self.refuses(1, "absent.wav", *arguments, "--sound", "absent.wav")
        self.refuses(
            2, "named twice", *arguments, "--sound", self.write("out.wav", wav(tone(1, 9)))
        )

    def test_bad_places_and_numbers_are_refused(self):
        self.refuses(2, "--from", *self.arguments(), "--at", "0,0,0")
        self.refuses(2, "--at", *self.arguments(), "--at", "nan,0,0", "--from", "0,0,0")
        self.refuses(1, "4096", *self.arguments(), "--at", "0,0,0", "--from", "0,0,99999")
        self.refuses(1, "gain", *self.arguments(), *PLACES, "--gain", 1000)


if __name__ == "__main__":
    unittest.main()
