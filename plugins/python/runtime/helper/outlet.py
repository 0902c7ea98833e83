"""Writes to the plugin at once, and a message in one piece. pydevd's writer is a thread that takes two."""

import contextlib
import socket
import types
from json import dumps

from . import engine


class Outlet:
    def __init__(self, sock):
        self.sock = sock
        self.lock = engine.allocate_lock()
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, message):
        self.write(dumps(dict(message, seq=0)).encode())

    def write(self, body):
        # The reader sees a lost connection too, and ends the session.
        with self.lock, contextlib.suppress(OSError):
            self.sock.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def event(self, name, body):
        self.send({"type": "event", "event": name, "body": body})

    def take_turns(self, add_command, command):
        """Keeps pydevd's own messages from mixing with ours."""

        def send(sock):
            with self.lock:
                command.send(sock)

        add_command(types.SimpleNamespace(id=command.id, as_dict=command.as_dict, send=send))
