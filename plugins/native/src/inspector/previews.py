"""Short texts for values. Their cost depends on the room given, not on the size of the value."""

from __future__ import annotations

import json
from typing import Any, Callable

from .shapes import Fields, Holder, Items, Leaf, Pairs, Text, reads_as_text
from .views import shape_of

MAX_DEPTH = 4
MAX_WHOLE_DEPTH = 150
LEAST_ROOM = 16
ENCODINGS = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}


class _TooLong(Exception):
    pass


class Preview:
    """Nothing is cut from a value that fits."""

    def __init__(self, value: Any, room: int) -> None:
        self.truncated = False
        self._around: list[tuple[int, str]] = []
        self._is_whole = True
        try:
            self.text = self.show(value, room, 0)
        except _TooLong:
            self._is_whole = False
            self.text = self.show(value, room, 0)

    def show(self, value: Any, room: int, depth: int) -> str:
        outer = len(self._around)
        try:
            shape = shape_of(value)
            if shape.count and value.address:
                identity = value.address, value.real_name
                if identity in self._around:
                    return "[Circular]"
                self._around.append(identity)
            text = self.describe(shape, room if self._is_whole else max(room, LEAST_ROOM), depth)
        except _TooLong:
            raise
        except RecursionError:
            raise _TooLong() from None
        except Exception as error:
            text = "<optimized out>" if "optimized" in str(error) else "<unreadable>"
        finally:
            del self._around[outer:]
        if self._is_whole and len(text) > room:
            raise _TooLong()
        return text

    def describe(self, shape: Any, room: int, depth: int) -> str:
        if self._is_whole and (depth > MAX_WHOLE_DEPTH or shape.count > room):
            raise _TooLong()
        if isinstance(shape, Leaf):
            return shape.text
        if isinstance(shape, Text):
            return self.quote(shape, room)
        if isinstance(shape, Holder):
            if not self._is_whole and depth >= MAX_DEPTH and shape.prefix:
                self.truncated = True
                return shape.prefix + "…"
            return shape.prefix + self.show(shape.target, room - len(shape.prefix), depth + bool(shape.prefix))
        if isinstance(shape, Fields):
            return self.record(shape, room, depth)
        if isinstance(shape, Items) and shape.text and reads_as_text(shape.text.read(LEAST_ROOM * 16)):
            return "b" + self.quote(shape.text, room - 1)
        return self.collection(shape, room, depth)

    def collection(self, shape: Any, room: int, depth: int) -> str:
        def pair(index: int, left: int) -> str:
            key, value = shape.pair(index)
            text = self.show(key, left if self._is_whole else left // 2, depth + 1)
            return "%s: %s" % (text, self.show(value, left - len(text), depth + 1))

        def item(index: int, left: int) -> str:
            return self.show(shape.item(index), left, depth + 1)

        write, brackets = (pair, "{}") if isinstance(shape, Pairs) else (item, shape.brackets)
        rest = "… %d item%s" % (shape.count, "s" * (shape.count != 1))
        return brackets[0] + self.join(shape.count, write, room, depth, rest) + brackets[1]

    def record(self, shape: Fields, room: int, depth: int) -> str:
        def write(index: int, left: int) -> str:
            name, value = shape.fields[index]
            label = "" if shape.positional else name + ": "
            return label + self.show(value, left - len(label), depth + 1)

        inside = self.join(shape.count, write, room - len(shape.label), depth, "…")
        if shape.label and not shape.count:
            return shape.label
        return "%s(%s)" % (shape.label, inside) if shape.positional else ("%s {%s}" % (shape.label, inside)).lstrip()

    def join(self, count: int, write: Callable[[int, int], str], room: int, depth: int, rest: str) -> str:
        parts: list[str] = []
        left = room if self._is_whole else room - len(rest) - 4
        while len(parts) < count and (self._is_whole or (depth < MAX_DEPTH and (left > 8 or not parts))):
            # One long item leaves some room for the next.
            parts.append(write(len(parts), left if self._is_whole or len(parts) == count - 1 else left * 2 // 3))
            left -= len(parts[-1]) + 2
        if len(parts) < count:
            self.truncated = True
            parts.append(rest)
        return ", ".join(parts)

    def quote(self, shape: Text, room: int) -> str:
        data = shape.read(max(room, 1) * 4)
        text = _escaped(data.decode(ENCODINGS[shape.width], "surrogateescape" if shape.width == 1 else "replace"))
        if len(text) <= room or self._is_whole:
            return text
        self.truncated = True
        return text[: max(room - 2, LEAST_ROOM // 2)] + '…"'


def _escaped(text: str) -> str:
    """Bytes that are not UTF-8 have become lone surrogates."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join("\\x%02x" % (ord(each) & 0xFF) if "\udc80" <= each <= "\udcff" else each for each in quoted)
