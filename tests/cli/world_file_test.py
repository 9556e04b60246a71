"""karst new, edit, undo, redo, log, replay, check and compact on world files."""

import json
import random
import resource
import signal
import sqlite3
import subprocess
import unittest
from contextlib import closing

from karst_cli import BIN, CommandTest

WORLD = "my world's #1?.KARST"
REGION = "-64,-64,-64:64,64,64"
SCRIPT = [
    "carve sphere 0.5 0.5 0.5 10",
    "fill box -3 -3 -3 3 3 3.00390625 ore",
    "replace capsule -20 0 0 20 0 0 2.5 crystal power 7",
]


def scattered_carves(count):
    numbers = random.Random(1)
    return "".join(
        "carve sphere {} {} {} 2\n".format(*(numbers.randint(-60, 60) for _ in range(3)))
        for _ in range(count)
    )


class WorldFileTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.succeeds("new", WORLD, "--from", "solid")

    def edit(self, lines):
        return self.json_lines("edit", WORLD, "-", stdin="\n".join(lines))

    def hash(self, source=WORLD, lines=None):
        edits = ["--edits", "-"] if lines else []
        stdin = "\n".join(lines or [])
        return self.json("info", source, "--region", REGION, *edits, stdin=stdin)["hash"]

    def content(self):
        return (self.folder / WORLD).read_bytes()

    def sql(self, statement):
        with closing(sqlite3.connect(self.folder / WORLD)) as database, database:
            database.execute(statement)

    def test_edits_last_and_equal_those_made_in_memory(self):
        first, second = self.edit(SCRIPT[:1]), self.edit(SCRIPT[1:])
        self.assertEqual([op["seq"] for op in first + second], [1, 2, 3])
        self.assertEqual(first[0]["removed"], {"rock": 4169})
        self.assertEqual(self.hash(), self.hash("solid", SCRIPT))
        self.assertEqual(self.json("check", WORLD), {"ok": True, "problems": []})
        replay = self.json("replay", WORLD)
        self.assertEqual((replay["ops"], replay["matches"]), (3, True))
        self.assertEqual(self.files(), [WORLD])

    def test_undo_gives_the_earlier_hash_and_redo_the_later(self):
        self.edit(SCRIPT)
        earlier, later = self.hash("solid", SCRIPT[:1]), self.hash()
        self.assertNotEqual(earlier, later)
        undone = self.json("undo", WORLD, 2)["ops"]
        self.assertEqual([op["seq"] for op in undone], [4, 5])
        self.assertEqual((undone[1]["removed"], undone[1]["conflicts"]), ({"ore": 216}, 0))
        self.assertEqual(self.hash(), earlier)
        self.assertIn("op 6, redo: changed", self.succeeds("redo", WORLD).stdout)
        self.succeeds("redo", WORLD)
        self.assertEqual(self.hash(), later)
        self.assertTrue(self.json("replay", WORLD)["matches"])

    def test_the_log_gives_ops_as_a_script_would(self):
        self.edit(SCRIPT)
        self.succeeds("undo", WORLD)
        ops = self.json("log", WORLD)["ops"]
        self.assertEqual([op["op"] for op in ops], [*SCRIPT, "undo of op 3"])
        self.assertLessEqual(ops[0]["bytes"], 24)
        (last,) = self.succeeds("log", WORLD, "--last", 1).stdout.splitlines()
        self.assertEqual(last.split(), ["4", "tick", "0", "undo", "of", "op", "3"])

    def test_reading_and_bad_input_leave_every_byte(self):
        self.edit(SCRIPT)
        before = self.content()
        self.hash(lines=["carve sphere 30 30 30 9"])
        for command in ("log", "replay", "check"):
            self.succeeds(command, WORLD)
        self.succeeds("edit", WORLD, "-", "--dry-run", stdin=SCRIPT[0])
        edits = self.write("first.txt", SCRIPT[0])
        run = self.succeeds("edit", WORLD, "-", "--edits", edits, stdin=SCRIPT[1])
        self.assertIn("stays as it is", run.stderr)
        bad = SCRIPT[0] + "\nfill sphere 0 0 0 1 cheese"
        self.refuses(1, ":2: unknown material", "edit", WORLD, "-", stdin=bad)
        self.refuses(1, "cannot undo 4 strokes, only 3", "undo", WORLD, 4)
        self.refuses(1, "nothing to redo", "redo", WORLD)
        self.refuses(1, "--force", "new", WORLD, "--from", "empty")
        self.refuses(1, "unknown source", "new", WORLD, "--force", "--from", "caves")
        self.refuses(1, "No such file", "new", "missing/other.karst", "--from", "solid")
        self.refuses(1, "No such file", "edit", "other.karst", "-", stdin=SCRIPT[0])
        self.refuses(1, "karst new", "undo", "solid")
        self.assertEqual(self.content(), before)

    def test_a_refused_op_stops_the_script_and_those_before_it_stay(self):
        self.succeeds("new", WORLD, "--from", "level:1", "--force")
        script = "carve sphere 640 256 600 9\ncarve sphere -900 0 0 9\ncarve sphere 9 9 9 2"
        run = self.karst("edit", WORLD, "-", stdin=script)
        self.assertEqual((run.returncode, len(run.stdout.splitlines())), (1, 1))
        self.assertEqual(self.json("log", WORLD)["seq"], 1)

    def test_materials_are_saved_by_name(self):
        table = [{"name": "glass", "hardness": 9}, {"name": 'o"re'}]
        self.write("table.json", json.dumps(table))
        self.succeeds("new", WORLD, "--from", "solid", "--materials", "table.json", "--force")
        self.edit(["replace box 0 0 0 2 2 2 glass", 'replace box 5 5 5 6 6 6 o"re'])
        self.write("table.json", json.dumps([{"name": "sand"}, table[1], {"name": "glass"}]))
        script = "carve box 0 0 0 1 1 1 power 8\nreplace box 9 9 9 12 10 10 sand"
        ops = self.json_lines("edit", WORLD, "-", "--materials", "table.json", stdin=script)
        self.assertEqual(ops[0]["too_hard"], {"glass": 1})
        counts = self.json("info", WORLD, "--region", "0,0,0:16,16,16")["counts"]
        self.assertEqual(counts, {"air": 0, "glass": 8, 'o"re': 1, "sand": 3, "rock": 4084})
        self.assertEqual(self.json("log", WORLD)["ops"][2]["op"], "material sand")
        self.assertTrue(self.json("replay", WORLD)["matches"])

    def test_a_copy_has_the_history_and_compacting_drops_it(self):
        self.edit(SCRIPT[:2])
        self.succeeds("new", "copy", "--from", WORLD, "--edits", "-", stdin=SCRIPT[2])
        self.assertEqual(self.hash("copy"), self.hash("solid", SCRIPT))
        self.succeeds("undo", "copy", 3)
        self.assertEqual(self.hash("copy"), self.hash("solid"))
        self.assertEqual(self.json("compact", WORLD), {"dropped": 2, "base": 2})
        self.edit(SCRIPT[2:])
        self.assertEqual(self.json("replay", WORLD)["ops"], 1)
        self.assertEqual(self.hash(), self.hash("solid", SCRIPT))

    def test_a_damaged_chunk_is_named_and_the_rest_loads(self):
        self.edit(SCRIPT)
        self.sql("UPDATE chunks SET value = x'00' WHERE key = x'07000000000000000000'")
        run = self.karst("check", WORLD, "--json")
        verdict = json.loads(run.stdout)
        self.assertEqual((run.returncode, verdict["ok"], len(verdict["problems"])), (1, False, 1))
        self.assertIn("chunk 0,0,0", verdict["problems"][0])
        self.refuses(1, "chunk 0,0,0", "info", WORLD, "--region", REGION)
        self.refuses(1, "chunk 0,0,0", "edit", WORLD, "-", stdin=SCRIPT[0])
        counts = self.json("info", WORLD, "--region", "-64,-64,-64:0,64,64")["counts"]
        self.assertGreater(counts["crystal"], 0)

    def test_newer_foreign_and_cut_files_are_refused_untouched(self):
        whole = self.content()
        self.sql("PRAGMA user_version = 99")
        cases = [(self.content(), "newer"), (b"hello", "not a Karst"), (whole[:9000], "damaged")]
        for content, words in cases:
            self.write(WORLD, content)
            for command in (["edit", "-"], ["undo"], ["log"], ["replay"], ["compact"], ["info"]):
                self.refuses(1, words, command[0], WORLD, *command[1:], stdin=SCRIPT[0])
            run = self.karst("check", WORLD)
            self.assertEqual(run.returncode, 1)
            self.assertIn(words, run.stderr)
            self.assertEqual(self.content(), content)

    def test_printed_ops_survive_a_kill_and_a_second_writer_is_refused(self):
        script = self.write("long.txt", scattered_carves(30_000))
        command = [BIN / "karst", "edit", WORLD, script, "--json"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as first:
            # It cannot finish while nobody reads its output.
            printed = json.loads(first.stdout.readline())["seq"]
            self.refuses(1, "open for writing", "edit", WORLD, "-", stdin=SCRIPT[0])
            self.assertTrue(self.json("check", WORLD)["ok"])
            first.kill()
            printed += first.stdout.read().count(b"\n")
        survived = self.json("log", WORLD, "--last", 1)["seq"]
        self.assertGreaterEqual(survived, printed)
        lines = scattered_carves(survived).splitlines()
        self.assertEqual(self.hash(), self.hash("solid", lines))
        self.edit(SCRIPT)
        self.assertEqual(self.files(), ["long.txt", WORLD])

    def test_ctrl_c_leaves_one_file_with_just_the_printed_ops(self):
        script = self.write("long.txt", scattered_carves(30_000))
        with subprocess.Popen(
            [BIN / "karst", "edit", WORLD, script, "--json"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as run:
            run.stdout.readline()
            run.send_signal(signal.SIGINT)
            printed = 1 + run.stdout.read().count(b"\n")
            self.assertIn(f"interrupted after {printed} of 30000".encode(), run.stderr.read())
        self.assertEqual((run.returncode, self.files()), (1, ["long.txt", WORLD]))
        self.assertEqual(self.json("log", WORLD, "--last", 1)["seq"], printed)

    def test_no_export_is_written_over_a_world_of_any_name(self):
        self.edit(SCRIPT)
        self.write("plain", self.content())
        export = ("mesh", "solid", "--region", "0,0,0:8,8,8", "-o", "plain", "--format", "glb")
        self.refuses(1, "plain holds a world", *export)
        self.assertEqual((self.folder / "plain").read_bytes(), self.content())
        self.write("odd.vox", self.content())
        self.refuses(1, "holds a world", "convert", "solid", "odd.vox", "--region", "0,0,0:4,4,4")

    def test_a_backup_put_back_after_a_kill_is_the_world_that_was_backed_up(self):
        self.edit(SCRIPT)
        backup, earlier = self.content(), self.hash()
        script = self.write("long.txt", scattered_carves(30_000))
        command = [BIN / "karst", "edit", WORLD, script, "--json"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as killed:
            killed.stdout.readline()
            killed.kill()
        self.assertIn(WORLD + "-wal", self.files())
        self.write(WORLD, backup)
        self.assertEqual(self.hash(), earlier)
        self.assertEqual(self.edit(SCRIPT[:1])[0]["seq"], len(SCRIPT) + 1)
        self.assertTrue(self.json("check", WORLD)["ok"])
        self.assertEqual(self.files(), ["long.txt", WORLD])

    def test_a_new_world_harms_no_neighbour_and_gets_no_name_that_hides_it(self):
        self.succeeds("new", "save-new", "--from", "solid")
        self.succeeds("new", "save", "--from", "solid")
        self.assertEqual(self.files(), [WORLD, "save", "save-new"])
        for name in ("cave", "terrain:7", "mine.vox"):
            self.refuses(1, f"name it {name}.karst", "new", name, "--from", "solid")

    def test_ops_that_do_not_fit_on_the_disk_are_not_printed(self):
        self.edit(SCRIPT)
        limit = len(self.content()) + 4096

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        script = scattered_carves(20_000)
        run = self.karst("edit", WORLD, "-", stdin=script, preexec_fn=limit_files)
        self.assertEqual(run.returncode, 1)
        self.assertIn(WORLD, run.stderr)
        printed = len(run.stdout.splitlines())
        self.assertEqual(self.json("log", WORLD)["seq"], 3 + printed)
        self.assertTrue(self.json("check", WORLD)["ok"])


if __name__ == "__main__":
    unittest.main()
