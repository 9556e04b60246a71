"""The sandbox in a window of its own X server, under real key and mouse events and a gamepad."""

import os
import resource
import subprocess
import unittest

from karst_cli import BIN
from karst_sandbox import PATIENCE, UNEDITED, SandboxTest, png_size

RIGGED = BIN.parent / "tests" / "karst-sandbox-rigged"
FULL = 32767


class Window(SandboxTest):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(
            subprocess.Popen(
                ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp"],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
            )
        )
        self.addCleanup(self.server.terminate)
        # SDL opens D-Bus, which keeps a block to the end. The desktop's own bus is left alone.
        self.write("leaks.txt", "leak:libdbus-1.so\n")
        self.env = {
            "DISPLAY": ":" + self.server.stdout.readline().strip(),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/no-bus",
            "LSAN_OPTIONS": f"suppressions={self.folder}/leaks.txt:print_suppressions=0",
        }

    def xdotool(self, *arguments):
        return subprocess.check_output(
            ["xdotool", *map(str, arguments)], env=os.environ | self.env, timeout=PATIENCE
        )

    def open(self, *arguments, scene="course", **options):
        small = ("--size", "320x180", "--quality", "lowest", "--look", "face", "--scale", "0.25")
        game = self.start("--scene", scene, *small, *arguments, env=self.env, **options)
        self.window = int(self.xdotool("search", "--sync", "--name", f"^Karst: {scene}$"))
        self.xdotool("mousemove", "--window", self.window, 160, 90)
        self.xdotool("windowfocus", "--sync", self.window)
        game.settle()
        return game

    def look_down_and_dig(self, game):
        """Keeps the button down."""
        before = game.frame
        self.xdotool("mousemove_relative", 0, 150)
        game.until(lambda frame: frame["pitch"] < -10)
        self.xdotool("mousedown", 1)
        return game.until_changes("hash", before)

    def test_a_play_through_with_keys_and_mouse_replays_to_the_same_end(self):
        game = self.open("--save", "play.karst")
        start = game.frame

        self.xdotool("keydown", "w")
        game.until(lambda frame: frame["eye"][2] < start["eye"][2] - 5)
        self.xdotool("keyup", "w")
        self.look_down_and_dig(game)
        self.xdotool("mousemove_relative", 300, 0)
        game.until(lambda frame: frame["yaw"] > 30 and frame["ops"] > start["ops"] + 1)
        self.xdotool("mouseup", 1)
        dug = game.settle()
        self.assertGreater(sum(dug["mined"].values()), 0)

        self.xdotool("key", "ctrl+z")
        game.until_has(hash=start["hash"], mined={})
        self.xdotool("key", "x")
        game.until_has(hash=dug["hash"], mined=dug["mined"])

        self.xdotool("key", "4", "b", "click", 5)
        game.until_has(material="brick", shape="box", radius=8)
        self.xdotool("click", 2)
        held = dug["mined"].get("brick", 0)  # A slow machine digs for longer, and reaches some.
        game.until(lambda frame: frame["mined"].get("brick", 0) < held)

        self.xdotool("windowsize", self.window, 400, 250)
        game.until_has(size=[400, 250])
        self.xdotool("key", "F2")
        game.until(lambda frame: list(self.folder.glob("karst-*.png")))
        self.assertEqual(png_size(next(self.folder.glob("karst-*.png"))), [400, 250])

        self.xdotool("key", "Escape", "Escape")
        played, notes = game.ends()
        self.assertIn("saved play.karst", notes)
        self.assert_same_end(self.replay("play.karst"), played)

    def test_keys_and_a_menu_change_the_picture(self):
        game = self.open()
        self.xdotool("key", "v", "v", "k")
        game.until(lambda frame: frame["chosen"]["look"] == "trilinear")
        self.assertEqual(game.frame["chosen"]["views"], "split")
        self.xdotool("key", "p", "Return", "Up", "Return", "p", "f")
        game.until_has(quality="low", flying=True)
        self.assertEqual(game.frame["chosen"]["exposure"], "darker")
        self.xdotool("key", "ctrl+q")
        game.ends()

    def test_a_mesh_on_the_gpu_is_made_anew_for_another_path(self):
        game = self.open("--path", "march", scene="gpu-mesh")
        self.xdotool("key", "p", *["Down"] * 5, "Return", "p")
        changed = game.until(lambda frame: frame["chosen"]["path"] == "raster")
        game.until(lambda frame: frame["frames"] > changed["frames"] + 1)
        self.xdotool("key", "ctrl+q")
        game.ends()

    def test_a_gamepad_that_is_plugged_in_later_does_it_all(self):
        game = self.open("--save", "play.karst", program=RIGGED)
        start = game.frame

        def send(*lines):
            print(*lines, sep="\n", file=game.process.stdin, flush=True)

        def press(*names):
            for name in names:
                send(f"button {name} 1", f"button {name} 0")

        def release_triggers():
            send(f"axis lefttrigger {-FULL - 1}", f"axis righttrigger {-FULL - 1}")

        send("plug")
        release_triggers()
        send("axis lefty -6000", "axis rightx 6000")
        press("y")
        game.until_has(flying=True)
        resting = game.settle()
        self.assertEqual((resting["eye"], resting["yaw"]), (start["eye"], start["yaw"]))

        send(f"axis leftx {FULL}")
        game.until(lambda frame: frame["eye"][0] > start["eye"][0] + 5)
        send("axis leftx 0", "axis rightx 0", "axis lefty 0", "axis righty 18000")
        game.until(lambda frame: frame["pitch"] < -12)
        send("axis righty 0")

        send(f"axis righttrigger {FULL}")
        game.until_changes("hash", start)
        release_triggers()
        press("leftshoulder")
        game.until_has(hash=start["hash"])
        press("dpright", "dpdown", "rightstick")
        game.until_has(material="ore", radius=8, shape="box")
        send(f"axis lefttrigger {FULL}")
        game.until(lambda frame: frame["mined"].get("ore", 0) < 0)

        release_triggers()
        send("button leftstick 1")
        press("rightstick")
        send("button leftstick 0")
        game.until_has(kit="blend", shape="box")

        send("axis rightx 20000", "unplug", "plug")
        release_triggers()
        press("y")
        game.until_has(flying=False)
        unplugged, later = game.settle(), game.settle()
        self.assertEqual((later["yaw"], later["ops"]), (unplugged["yaw"], unplugged["ops"]))

        press("start", *["dpup"] * 4, "a")  # From the fourth scene, round to the last row: Quit.
        played, _ = game.ends()
        self.assert_same_end(self.replay("play.karst"), played)

    def test_a_world_that_is_saved_on_the_way_outlasts_a_visit_to_another_scene(self):
        game = self.open()
        self.look_down_and_dig(game)
        self.xdotool("mouseup", 1)
        dug = game.settle()
        self.xdotool("key", "F5", "Tab", "Up", "Up", "Return")
        game.until_has(scene="cave", hash=UNEDITED)
        self.xdotool("key", "Tab", "Down", "Down", "Return")
        game.until_has(scene="course", hash=dug["hash"], mined=dug["mined"])
        self.xdotool("key", "z")
        game.until_has(mined={})
        self.xdotool("key", "ctrl+q")
        played, _ = game.ends()
        (world,) = self.folder.glob("karst-*.karst")
        self.assert_same_end(self.replay(world), played)

    def test_it_outlives_a_hidden_window_and_a_lost_device_and_saves_when_it_gives_up(self):
        game = self.open("--save", "play.karst", program=RIGGED)
        dug = self.look_down_and_dig(game)
        self.xdotool("mouseup", 1, "windowunmap", self.window)
        game.until_has(hidden=True)
        self.xdotool("windowmap", self.window)
        game.until_has(hidden=False)

        print("lose device 1", file=game.process.stdin, flush=True)
        game.settle()
        self.assertGreater(game.settle()["gpu_ms"], 0)

        print("lose device 100", file=game.process.stdin, flush=True)
        _, notes = game.ends(status=1)
        # The first loss is forgotten if this machine has drawn enough frames since.
        self.assertIn(notes.count("the GPU was lost; starting the renderer again"), (3, 4))
        self.assertIn("the graphics device keeps failing: the GPU was lost", notes)
        self.assertGreaterEqual(self.replay("play.karst")["ops"], dug["ops"])

    def test_a_dropped_file_is_opened_or_stamped_and_no_edit_is_lost(self):
        self.make_model("bar.vox")
        self.write("bad.vox", "RIFF")
        game = self.open(program=RIGGED)

        def drop(name):
            print("drop", name, file=game.process.stdin, flush=True)

        self.look_down_and_dig(game)
        self.xdotool("mouseup", 1)
        dug = game.settle()
        drop("bad.vox")
        self.assertEqual(game.settle()["hash"], dug["hash"])
        self.assertEqual(list(self.folder.glob("*.karst")), [])

        drop("bar.vox")
        game.until_has(scene="model", hash=UNEDITED)
        (kept,) = self.folder.glob("karst-*.karst")
        drop(kept.name)
        game.until_has(scene="course", hash=dug["hash"])

        self.xdotool("key", "m", "m", "m")
        game.until_has(kit="stamp", prefabs=0)
        drop("bar.vox")
        game.until_has(scene="course", prefabs=1)
        self.xdotool("key", "q", "b", "r", "click", 3)
        stamped = game.until_changes("hash", dug)
        self.assertEqual((stamped["rotation"], stamped["keeps_air"]), (5, True))
        self.xdotool("click", 1)
        game.until_has(prefabs=2)
        self.xdotool("key", "ctrl+q")
        played, notes = game.ends()
        self.assertIn("bad.vox: it is not a MagicaVoxel file", notes)
        self.assert_same_end(self.replay(kept), played)

    def check_rescue(self, game, fail):
        dug = self.look_down_and_dig(game)
        fail()
        _, notes = game.ends(status=1)
        (world,) = self.folder.glob("karst-*.karst")
        self.assertIn(f"saved {world.name}", notes)
        self.assertGreaterEqual(self.replay(world)["ops"], dug["ops"])

    def test_a_failing_device_gives_an_edited_world_a_file(self):
        game = self.open(program=RIGGED)
        self.check_rescue(game, lambda: print("lose device 9", file=game.process.stdin, flush=True))

    def test_a_vanished_display_gives_an_edited_world_a_file(self):
        self.check_rescue(self.open(), self.server.terminate)

    def test_quitting_waits_for_a_disk_that_refuses(self):
        game = self.open("--save", "play.karst")
        dug = self.look_down_and_dig(game)
        self.xdotool("mouseup", 1)
        game.settle()
        limits = resource.prlimit(game.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(game.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        self.xdotool("key", "ctrl+q")
        game.settle()
        resource.prlimit(game.process.pid, resource.RLIMIT_FSIZE, limits)
        self.xdotool("key", "ctrl+q")
        played, notes = game.ends()
        self.assertIn("cannot read or write play.karst", notes)
        self.assertGreaterEqual(played["ops"], dug["ops"])
        self.assert_same_end(self.replay("play.karst"), played)

    def test_the_world_is_saved_when_the_display_goes_away_in_mid_stroke(self):
        game = self.open("--save", "play.karst")
        dug = self.look_down_and_dig(game)
        self.server.terminate()
        _, notes = game.ends(status=1)
        self.assertRegex(notes, "the display has gone|saved play.karst")
        self.assertGreaterEqual(self.replay("play.karst")["ticks"], dug["ticks"])


if __name__ == "__main__":
    unittest.main()
