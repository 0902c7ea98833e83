"""The program's stdout and stderr, which are pipes."""

import codecs
import os
import select
import threading

from . import engine, stdin, wire
from .settings import settings

CHUNK = 1 << 16
READS_AT_ONCE = 64

_streams = {}
_reading = threading.Lock()


def open_all():
    """Returns the paths of stdin, stdout and stderr, if the program's are ours to choose."""
    if not settings.get("stdio"):
        return None
    paths = settings["stdio"]
    if not os.path.exists(paths["stdin"]):
        stdin.open_pipe(paths["stdin"])
    for category in "stdout", "stderr":
        os.mkfifo(paths[category], 0o600)
        descriptor = os.open(paths[category], os.O_RDWR)
        os.set_blocking(descriptor, False)
        _streams[descriptor] = category, codecs.getincrementaldecoder("utf-8")("replace")
    engine.spawn(_pump)
    return paths["stdin"], paths["stdout"], paths["stderr"]


def drain():
    """Passes on what the program has written so far."""
    with _reading:
        for descriptor, (category, decoder) in _streams.items():
            written = b"".join(_chunks(descriptor))
            for start in range(0, len(written), CHUNK):
                wire.emit("output", category=category, output=decoder.decode(written[start : start + CHUNK]))


def _chunks(descriptor):
    for _ in range(READS_AT_ONCE):
        try:
            yield os.read(descriptor, CHUNK)
        except BlockingIOError:
            return


def _pump():
    while select.select(list(_streams), [], []):
        drain()
