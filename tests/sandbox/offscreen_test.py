"""The sandbox without a display: scenes, scripts, play-throughs, and what it refuses."""

import contextlib
import os
import shutil
import signal
import sqlite3
import unittest

from karst_cli import BIN
from karst_sandbox import SMALL, UNEDITED, SandboxTest, png_size

# Meshing their kilometres takes minutes under a sanitizer, where `overload` stands for them.
FAR_VIEWS = {"landscape", "roof", "shells", "groves"}

PLAY = """\
0.3 forward dig turn 40 tilt -20
0.2 undo
0.3 fill material 4 shape turn -30
0.4 forward run
"""


class Exhibits(SandboxTest):
    def test_clay_takes_the_tools_and_undo_in_place_of_the_world(self):
        still = ("--scene", "sculpt", "--script", "-", "--frames", 1, "--hud", "off", *SMALL)
        pictures, hashes = [], set()
        for script in ("0 turn 0\n", "0 dig\n", "0 dig\n0 undo\n"):
            hashes.add(self.json(*still, "--screenshot", "clay.png", stdin=script)["hash"])
            pictures.append((self.folder / "clay.png").read_bytes())
            (self.folder / "clay.png").unlink()
        self.assertEqual(len(hashes), 1)
        self.assertNotEqual(pictures[1], pictures[0])
        self.assertEqual(pictures[2], pictures[0])


class Stamps(SandboxTest):
    def play(self, script, *arguments):
        return self.json(*arguments, "--script", "-", "--frames", 1, *SMALL, stdin=script)

    def test_a_game_with_stamps_goes_on_and_replays_without_their_file(self):
        self.make_model("bar.vox")
        start = ("--scene", "village", "--stamp", "bar.vox", "--save", "play.karst")
        first = self.play("0 turn 40 material 10 kit\n0 fill\n0 undo stamp\n", *start)
        self.assertEqual(sorted(first["mined"].values()), [-96, -8])
        (self.folder / "bar.vox").unlink()

        # The ninth and tenth materials came with the stamp.
        script = "0 turn -80\n0 spin tip stamp undo redo\n0 material 9 turn 20\n0 fill\n"
        second = self.play(script, "play.karst")
        self.assertLess(sum(second["mined"].values()), -1000)
        self.assertIn(second["material"], first["mined"])
        self.assert_same_end(self.replay("play.karst"), second)

    def test_a_long_stamp_shows_on_ground_that_is_too_far_to_be_loaded(self):
        view = ("--scene", "village", "--eye", "0,200,260", "--pitch", -45, "--hud", "brief")
        pictures = set()
        for name in ("ore", "ore", "crystal"):
            wall = f"fill box 0 0 0 300 40 20 {name}"
            self.succeeds("convert", "empty", "a.vox", "--edits", "-", stdin=wall, program="karst")
            self.succeeds(*view, *SMALL, "--stamp", "a.vox", "--screenshot", "a.png")
            pictures.add((self.folder / "a.png").read_bytes())
        self.assertEqual(len(pictures), 2)

    def test_what_cannot_be_stamped_is_refused_and_leaves_no_world(self):
        self.write("bad.vox", "VOX ")
        for name, cause in (("bad.vox", "cut short"), ("a.field", "give a .vox file or a mesh")):
            self.refuses(1, cause, "solid", "--stamp", name, "--save", "w.karst", *SMALL,
                         "--frames", 1)  # fmt: skip
        self.assertFalse((self.folder / "w.karst").exists())

    def test_the_moulds_replay_in_a_smooth_world(self):
        script = "0 kit\n0.1 dig turn 30\n0.1 smoothen turn -9\n0 kit\n0.1 fill turn -30\n"
        end = self.play(script, "--scene", "village", "--smooth", "--save", "play.karst")
        self.assertEqual(end["kit"], "mould")
        log = self.succeeds("log", "play.karst", program="karst").stdout
        for word in ("blend", "smoothen", "flatten"):
            self.assertIn(word, log)
        self.assert_same_end(self.replay("play.karst"), end)


class Scenes(SandboxTest):
    def test_every_scene_plays_itself_and_replays(self):
        names = [line.split()[0] for line in self.succeeds("--list-scenes").stdout.splitlines()]
        self.assertEqual(names, list(self.json("--list-scenes")["scenes"]))
        if os.environ.get("KARST_SANITIZE"):
            names = [name for name in names if name not in FAR_VIEWS]
        ends = {}
        for name in names:
            with self.subTest(name):
                outputs = ("--screenshot", f"{name}.png", "--save", f"{name}.karst")
                end = self.json("--scene", name, "--autopilot", "--frames", 4, *SMALL, *outputs)
                self.assertEqual((end["scene"], end["frames"]), (name, 4))
                self.assertGreater(end["passes_ms"]["hit"], 0)
                self.assertEqual(png_size(self.folder / f"{name}.png"), [160, 90])
                self.assert_same_end(self.replay(f"{name}.karst", "--frames", 1), end)
                ends[name] = end

        self.assertLess(ends["level"]["mined"]["lantern"], 0)
        self.assertGreater(ends["cave"]["mined"]["rock"], 500_000)
        self.assertLess(ends["terrain"]["mined"]["brick"], 0)
        self.assertLess(ends["village"]["mined"]["brick"], -10_000)
        _, height, along = ends["course"]["eye"]
        self.assertTrue(height > 36 and -348 < along < -318, "it stands on the last pillar")
        self.assertGreater(ends["range"]["mined"]["steel"], 0)
        self.assertLess(ends["flight"]["eye"][0], -12_000, "no mountain has stopped it")

    def test_what_the_range_would_detach_falls_when_karst_runs_its_world(self):
        self.json("--scene", "range", "--save", "r.karst", "--script", "-", "--frames", 1, *SMALL)
        script = "fill sphere 0 60 150 6 rock\ntick 300\n"
        ticks = self.json_lines("edit", "r.karst", "-", stdin=script, program=BIN / "karst")[1]
        self.assertEqual((ticks["added"], ticks["bounds"][0][1]), (ticks["removed"], 0))

    def test_a_source_is_shown_from_a_place_in_the_air(self):
        end = self.json("cave:7", "--autopilot", "--frames", 1, *SMALL)
        self.assertEqual((end["scene"], end["flying"]), ("visit", True))
        self.assertGreater(end["mined"]["rock"], 0)

    def test_a_scene_builds_nothing_in_another_source(self):
        end = self.json("level:2", "--scene", "course", "--frames", 1, *SMALL)
        self.assertEqual((end["scene"], end["hash"]), ("course", UNEDITED))

    def test_the_edge_of_the_coordinates_stops_the_player_and_nothing_else(self):
        start = ("solid", "--eye", f"{2**30 - 24},5,{2**30 - 4}", "--yaw", 135)
        end = self.json(*start, "--script", "-", "--frames", 3, *SMALL, stdin="2 forward run dig")
        self.assertTrue(2**30 - 24 < end["eye"][0] < 2**30, end["eye"])


class PlayThroughs(SandboxTest):
    def play(self, *arguments, script=PLAY):
        return self.json("--script", "-", *SMALL, *arguments, stdin=script)

    def test_the_end_does_not_depend_on_the_frame_rate_or_the_workers(self):
        played = self.play("--scene", "cave", "--save", "a.karst")  # In real time.
        self.assertEqual(played["ticks"], 72)
        self.assertNotEqual(played["hash"], UNEDITED)
        self.assert_same_end(self.replay("a.karst", "--frames", 1, "--threads", 1), played)
        self.assert_same_end(self.replay("a.karst", "--frames", 30, "--threads", 4), played)
        self.assertTrue(self.json("replay", "a.karst", program="karst")["matches"])

    def test_a_world_file_goes_on_where_it_was_left(self):
        whole = self.play("--frames", 1, script=PLAY + "0 undo\n" + PLAY)
        self.play("--frames", 1, "--save", "a.karst")
        resumed = self.play("a.karst", "--frames", 1, script="0 undo\n" + PLAY)
        self.assert_same_end(resumed, whole)
        self.assertEqual(self.replay("a.karst")["ticks"], whole["ticks"])

        # An edit from outside starts a new play-through.
        self.succeeds("edit", "a.karst", "-", stdin="carve sphere 600 100 700 9", program="karst")
        last = self.play("a.karst", "--frames", 1, script="0.5 undo back")
        self.assertEqual(last["hash"], whole["hash"])
        self.assertEqual(self.replay("a.karst")["ticks"], 30)

    def test_a_world_file_can_be_entered_looking_another_way(self):
        left = self.play("--frames", 1, "--save", "a.karst")
        turned = self.play("a.karst", "--frames", 1, "--yaw", -90, "--pitch", 45, script="")
        self.assertEqual((turned["yaw"], turned["pitch"]), (270, 45))
        self.assertEqual((turned["eye"], turned["mined"]), (left["eye"], left["mined"]))
        self.replay("a.karst")

    def test_a_signal_in_mid_stroke_saves_everything(self):
        self.write("dig.txt", "600 dig turn 6000")
        for number in (signal.SIGINT, signal.SIGTERM):
            game = self.start("--script", "dig.txt", "--save", "a.karst", "--force", *SMALL)
            game.until(lambda frame: frame["mined"])
            game.process.send_signal(number)
            self.assert_same_end(game.ends()[0], self.replay("a.karst"))

    def test_a_killed_sandbox_leaves_a_play_through_that_replays(self):
        self.write("dig.txt", "600 dig turn 6000")
        game = self.start("--script", "dig.txt", "--save", "a.karst", *SMALL)
        game.until(lambda frame: frame["ticks"] > 30 and frame["durable_ops"] > 8)
        game.process.kill()
        game.ends(status=-signal.SIGKILL)
        self.assertGreater(self.replay("a.karst")["ops"], 4)

    def test_a_damaged_replay_is_refused_and_its_world_still_opens(self):
        played = self.play("--frames", 1, "--save", "sound.karst", script=PLAY + "5")
        for change in (
            "DELETE FROM blobs WHERE key = ?",
            "UPDATE blobs SET value = substr(value, 1, 30) WHERE key = ?",
        ):
            path = shutil.copy(self.folder / "sound.karst", self.folder / "bad.karst")
            with contextlib.closing(sqlite3.connect(path)) as file, file:
                self.assertEqual(file.execute(change, [b"\0karst.sandbox.play/0"]).rowcount, 1)
            self.refuses(1, "bad.karst: the play-through", "--replay", "bad.karst")
            self.assertEqual(self.json("bad.karst", "--frames", 1, *SMALL)["hash"], played["hash"])

        sound = (self.folder / "sound.karst").read_bytes()
        self.refuses(1, "cut.karst", "--replay", self.write("cut.karst", sound[:5000]))
        self.refuses(1, "text.karst", "--replay", self.write("text.karst", "1 forward\n" * 99))
        self.refuses(1, "missing.karst", "--replay", "missing.karst")
        self.succeeds("new", "new.karst", "--from", "solid", program="karst")
        self.refuses(1, "holds no play-through", "--replay", "new.karst")


class BadInput(SandboxTest):
    def test_no_display(self):
        self.refuses(1, "there is no display", "--save", "a.karst")

    def test_a_command_line_that_makes_no_sense(self):
        self.write("a.karst", "mine")
        self.refuses(1, "unknown scene 'moon'", "--scene", "moon")
        self.refuses(1, "unknown source 'moon'", "moon", "--frames", 1)
        self.refuses(1, "a.karst exists", "--save", "a.karst", "--frames", 1)
        self.refuses(1, "name it a.vox.karst", "--save", "a.vox", "--frames", 1)
        self.refuses(1, "8192", "--size", "9000x10")
        self.refuses(1, "scale", "--scale", 0)
        self.refuses(1, "nowhere", "--screenshot", "nowhere/a.png")
        self.refuses(1, "no such", "--device", "no such", "--frames", 1, "--save", "b.karst")
        self.refuses(2, "only one of", "--autopilot", "--replay", "a.karst")
        self.refuses(2, "its own world", "--replay", "a.karst", "--scene", "cave")
        self.refuses(2, "named twice", "--replay", "a.karst", "--trace", "./a.karst")
        self.assertEqual((self.folder / "a.karst").read_text(), "mine")

    def test_a_bad_script_names_its_line(self):
        for line, words in {
            "1 foward": "unknown word 'foward'",
            "forward 1": "the time in seconds",
            "1,5 forward": "decimal comma",
            "-1 back": "from 0 to",
            "1 turn": "the angle is missing",
            "1 dig fill": "'fill' clashes",
            "1 material 0": "from 1 to",
            "0" + " undo" * 65: "limit of 64 actions",
            "279620": "limit of 16777216 ticks",
        }.items():
            with self.subTest(line):
                name = self.write("play.txt", f"# Walks.\n1 forward\n{line}\n")
                self.refuses(1, "play.txt:3: ", "--script", name, "--save", "a.karst")
                self.refuses(1, words, "--script", name)

    def test_a_script_reads_the_same_as_windows_saves_it(self):
        saved = PLAY.upper().replace(" ", "\t").replace("\n", "\r\n").rstrip().encode("utf-16")
        ends = [
            self.json("--script", self.write("play.txt", text), "--frames", 1, *SMALL)
            for text in (PLAY, saved)
        ]
        self.assert_same_end(*ends)


if __name__ == "__main__":
    unittest.main()
