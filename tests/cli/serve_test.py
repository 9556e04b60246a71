"""karst serve and karst join, as processes on loopback."""

import json
import os
import queue
import random
import re
import signal
import subprocess
import threading
import unittest

from karst_cli import BIN, CommandTest
from lossy import LOOPBACK, Relay, open_socket

KEY = "a key for the tests"
PATIENCE = 120  # Seconds.


class Running:
    """A program, and the lines that it has printed on both streams."""

    def __init__(self, test, *arguments):
        self.process = subprocess.Popen(
            [BIN / "karst", *map(str, arguments)],
            cwd=test.folder,
            env=os.environ | {"KARST_KEY": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.lines = []
        self.unread = queue.Queue()
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        test.addCleanup(self.end, signal.SIGKILL)

    def read(self):
        with self.process.stdout:
            for line in self.process.stdout:
                self.lines.append(line)
                self.unread.put(line)
        self.unread.put(None)

    def expect(self, pattern):
        """Waits for the next line that matches."""
        for _ in range(2000):
            line = self.unread.get(timeout=PATIENCE)
            if line is None:
                break
            if found := re.search(pattern, line):
                return found
        raise AssertionError(f"no line has {pattern!r}:\n{''.join(self.lines[-20:])}")

    def end(self, number=None):
        if number:
            self.process.send_signal(number)
        status = self.process.wait(PATIENCE)
        self.reader.join()
        return status

    def wait_for_calm(self):
        """Waits until a server's world has been at rest for two more seconds."""
        while not self.unread.empty():
            self.unread.get()
        states = []
        while len(states) < 3 or len(set(states[-3:])) > 1:
            states.append(self.expect(r"op (\d+),.*at rest")[1])

    def last_op(self):
        return int(re.search(r"op (\d+)", self.lines[-1])[1])

    def objects(self):
        return [json.loads(line) for line in self.lines if line.startswith("{")]


def region_text(corners):
    return ":".join(",".join(map(str, corner)) for corner in corners)


class Serve(CommandTest):
    def serve(self, *options, port=0):
        if not (self.folder / "mine.karst").exists():
            self.succeeds("new", "mine.karst", "--from", "solid")
        server = Running(self, "serve", "mine.karst", "--port", port, "--status", 1, *options)
        server.port = int(server.expect(rf"on {LOOPBACK}:(\d+)")[1])
        server.address = f"{LOOPBACK}:{server.port}"
        return server

    def hash_of(self, corners):
        return self.json("info", "mine.karst", "--region", region_text(corners))["hash"]

    def test_a_script_is_played_and_a_signal_saves_and_stops(self):
        server = self.serve("--still", "--json")
        script = "carve sphere 0.5 0.5 0.5 10\nfill box 0 0 0 2 2 2 ORE\n"
        script += "carve sphere 9000.5 0.5 0.5 1"
        ops = self.json_lines("join", server.address, "-", "--name", "Ada", stdin=script)
        self.assertEqual(
            [(op["seq"], op["removed"], op["added"]) for op in ops],
            [(1, {"rock": 4169}, {}), (2, {}, {"ore": 8}), (3, {"rock": 7}, {})],
        )
        server.expect("player 1 joined as Ada")
        server.expect("player 1 is gone: the player left")
        late = self.json("join", server.address)
        self.assertEqual(late["fetched"], 8)
        self.assertEqual(server.end(signal.SIGTERM), 0)
        (last,) = server.objects()
        self.assertEqual((last["seq"], last["saved"], last["accepted"]), (3, 3, 3))
        self.assertEqual(self.files(), ["mine.karst"])
        self.assertEqual(late["hash"], self.hash_of(late["region"]))

    def test_an_op_that_join_has_printed_survives_a_kill(self):
        server = self.serve("--still")
        self.succeeds("join", server.address, "-", stdin="carve sphere 0.5 0.5 0.5 1")
        server.end(signal.SIGKILL)
        self.assertEqual(self.json("replay", "mine.karst")["ops"], 1)

    def test_a_refused_op_ends_the_script_and_those_before_it_stay(self):
        limits = ("--protect", "100,0,0:101,1,1", "--max-size", 30)
        server = self.serve("--still", *limits, "--threads", 1)
        for words, line in [
            ("in a protected region", "carve sphere 99 0 0 3"),
            ("too large", "carve sphere 0 0 0 16"),
        ]:
            run = self.karst("join", server.address, "-", stdin=f"carve sphere 0 0 0 1\n{line}")
            self.assertEqual((run.returncode, run.stdout[:10]), (1, "line 1: op"))
            self.assertIn(f"standard input:2: the op was {words}", run.stderr)
        run = self.karst("join", server.address, "-", stdin="fill sphere 0 0 0 1 gold")
        self.assertIn("unknown material 'gold'", run.stderr)
        server.expect("op 2, saved 2, 2 refused")

    def test_a_wrong_key_and_junk_are_refused_while_another_plays_on(self):
        server = self.serve("--key", KEY)
        script = self.write("dig.txt", "carve sphere 0 0 0 3\ntick 60\ncarve sphere 0 9 0 3")
        player = Running(self, "join", server.address, script, "--key", KEY)
        player.expect("line 1: op")
        for options in [("--key", KEY + "?"), ()]:
            run = self.karst("join", server.address, *options, env={"KARST_KEY": ""})
            self.assertEqual(run.returncode, 1)
            self.assertIn("the join key is wrong", run.stderr)
        junk = random.Random(1)
        with open_socket() as sender:
            for _ in range(2000):
                sender.sendto(junk.randbytes(junk.randrange(200)), (LOOPBACK, server.port))
        self.assertEqual(player.end(), 0)
        self.assertEqual(len(player.lines), 2)
        self.succeeds("join", server.address, env={"KARST_KEY": f"\ufeff{KEY} \r\n"})

    def test_bad_arguments_and_a_silent_server_get_a_message(self):
        self.refuses(2, "is not an IPv4 ADDRESS:PORT", "join", f"{LOOPBACK}:70000")
        self.refuses(1, "from 8 to 256", "serve", "solid", "--port", 0, "--key", "abc")
        arguments = ("serve", "solid", "--port", 0, "--ticks", 1, "--bind", "0.0.0.0")
        self.refuses(1, "needs a join key", *arguments, env={"KARST_KEY": ""})
        with open_socket() as silent:
            port = silent.getsockname()[1]
            self.refuses(1, "cannot listen on", "serve", "solid", "--port", port)
            self.refuses(
                1, "cannot reach the server", "join", f"{LOOPBACK}:{port}", "--patience", 1
            )

    def test_a_kill_loses_nothing_that_was_reported_as_saved_and_the_client_comes_back(self):
        server = self.serve("--still")
        digs = "".join(f"carve sphere {8 * i}.5 0.5 0.5 1\n" for i in range(90))
        options = ("--timeout", 2, "--patience", PATIENCE, "--stay", 1, "--view", 12, "--json")
        player = Running(self, "join", server.address, self.write("digs.txt", digs), *options)
        saved = int(server.expect(r"saved ([1-9]\d*)")[1])
        player.expect('"line":1}')
        server.end(signal.SIGKILL)
        saved = max(saved, len(player.objects()))
        row = self.json("info", "mine.karst", "--region", f"-2,-2,-2:{8 * saved - 4},3,3")
        self.assertEqual(row["counts"]["air"], 7 * saved)
        self.assertTrue(self.json("replay", "mine.karst")["matches"])

        # What was confirmed but not saved is asked for again.
        server = self.serve("--still", "--view", 3, port=server.port)
        self.assertEqual(player.end(), 0, player.lines)
        self.assertEqual(server.end(signal.SIGINT), 0)
        *ops, last = player.objects()
        self.assertEqual([op["line"] for op in ops], list(range(1, 91)))
        row = self.json("info", "mine.karst", "--region", "-2,-2,-2:720,3,3")
        self.assertEqual(row["counts"]["air"], 7 * 90)
        self.assertEqual((last["hash"], last["desyncs"]), (self.hash_of(last["region"]), 0))

    def test_eight_players_on_a_bad_network_end_with_the_servers_hashes(self):
        server = self.serve("--key", KEY)
        relay = Relay(server.port)
        lines = [relay.add_line() for _ in range(8)]
        relay.start()
        self.addCleanup(relay.close)

        # Each hollows a shaft, drops a block down it, and floods it. The shafts cross the borders
        # of some of the others' views.
        def start(index):
            x = 32 * index + 90
            script = f"""carve box {x} 236 0 {x + 12} 280 8
                explode {x + 6} 280 4 10
                fill box {x + 2} 262 2 {x + 10} 268 6 ore
                pour box {x} 254 0 {x + 12} 258 8 water
                carve capsule {x} 276 4 {x + 32} 276 4 2"""
            return Running(
                self,
                *("join", f"{LOOPBACK}:{lines[index].port}", self.write(f"{index}.txt", script)),
                *("--key", KEY, "--view", 0, "--timeout", 4 if index < 2 else 30),
                *("--patience", PATIENCE),
                *("--stay", 10 * PATIENCE, "--json", "--threads", 1),
            )

        players = [start(index) for index in range(5)]
        players[0].expect('"line":3')
        players += [start(index) for index in range(5, 8)]
        for player in players[:2]:
            player.expect('"line":5')
        lines[0].is_cut = lines[1].is_cut = True
        for player in players[:2]:
            player.expect("reconnecting")
        lines[0].is_cut = lines[1].is_cut = False
        for player in players[:2]:
            player.expect("joined again")
        for player in players[2:]:
            player.expect('"line":5')
        server.wait_for_calm()

        # Each leaves once it has heard all, and says what it holds.
        for player in players:
            player.process.send_signal(signal.SIGTERM)
        statuses = [player.end() for player in players]
        self.assertEqual(statuses, [0] * 8, [player.lines[-1] for player in players])
        self.assertEqual(server.end(signal.SIGTERM), 0)
        views = [player.objects()[-1] for player in players]
        self.assertEqual({view["seq"] for view in views}, {server.last_op()})
        for view in views:
            self.assertEqual((view["hash"], view["desyncs"]), (self.hash_of(view["region"]), 0))
        self.assertGreater(len({view["hash"] for view in views}), 1)
        self.assertGreaterEqual(min(views[0]["joins"], views[1]["joins"]), 2)
        # Two of those who came late see the first shaft, which was there before them.
        late = [view for view in views[5:] if view["region"][0][0] <= 90]
        self.assertEqual([view["fetched"] > 0 for view in late], [True, True])
        self.assertGreater(min(relay.lost, relay.overtaken), 50)
        floor = self.json("info", "mine.karst", "--region", "64,192,0:384,250,64")
        self.assertGreater(floor["counts"]["ore"], 8 * 150)
        self.assertGreater(floor["liquids"]["water"], 8 * 200)
        self.assertTrue(self.json("replay", "mine.karst")["matches"])


if __name__ == "__main__":
    unittest.main()
