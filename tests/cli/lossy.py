"""A UDP relay on loopback that loses, delays and reorders what it carries."""

import heapq
import itertools
import random
import select
import socket
import threading
import time

LOOPBACK = "127.0.0.1"


def open_socket():
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((LOOPBACK, 0))
    return made


class Relay(threading.Thread):
    """Each way, a datagram is lost one time in ten, and otherwise takes 150 ± 30 ms."""

    def __init__(self, server_port):
        super().__init__(daemon=True)
        self.server = (LOOPBACK, server_port)
        self.lines = {}  # From a socket to the line that it is an end of.
        self.random = random.Random(1)
        self.queue = []
        self.order = itertools.count()
        self.lost = self.overtaken = 0
        self.is_done = False

    def add_line(self):
        """Gives a line for one client, which connects to its `port`."""
        line = Line()
        self.lines |= {line.front: line, line.back: line}
        return line

    def take(self, end):
        line = self.lines[end]
        data, sender = end.recvfrom(65536)
        if end is line.front:
            line.client = sender
        if line.is_cut or self.random.random() < 0.1:
            self.lost += 1
            return
        due = time.monotonic() + self.random.uniform(0.12, 0.18)
        self.overtaken += due < line.last_due.get(end, 0)
        line.last_due[end] = due
        route = (line.back, self.server) if end is line.front else (line.front, line.client)
        heapq.heappush(self.queue, (due, next(self.order), data, *route))

    def run(self):
        while not self.is_done:
            wait = self.queue[0][0] - time.monotonic() if self.queue else 0.05
            for end in select.select(list(self.lines), [], [], max(wait, 0.002))[0]:
                self.take(end)
            while self.queue and self.queue[0][0] <= time.monotonic():
                _, _, data, end, address = heapq.heappop(self.queue)
                end.sendto(data, address)

    def close(self):
        self.is_done = True
        self.join()
        for end in self.lines:
            end.close()


class Line:
    def __init__(self):
        self.front, self.back = open_socket(), open_socket()
        self.port = self.front.getsockname()[1]
        self.client = None
        self.last_due = {}
        self.is_cut = False
