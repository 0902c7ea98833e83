"""Finds a change in the part of a value that its preview leaves out."""

from __future__ import annotations

import collections
import contextlib
import itertools
from typing import Any, Iterator

from . import engine
from .shapes import Holder, Leaf, Pairs, Text
from .views import shape_of

# It is read at each step, and an engine takes long to make a value, but not to read memory.
MOST_VALUES = 64
MOST_SPANS = 256
MOST_BYTES = 1 << 16


def digest_of(value: Any) -> str:
    waiting = collections.deque([value])
    seen: list[object] = []
    budget = MOST_VALUES
    while waiting:
        with contextlib.suppress(Exception):
            each = waiting.popleft()
            shape = shape_of(each)
            seen.append(shape.count)
            if isinstance(shape, (Leaf, Text)):
                seen.append(shape.text if isinstance(shape, Leaf) else shape.read(MOST_BYTES))
                continue
            spans = shape.spans() if shape.spans else [(each.address, each.size)] if each.address else []
            most = MOST_SPANS if each is value else MOST_SPANS // 16
            seen.extend(engine.read(at, min(size, MOST_BYTES)) for at, size in itertools.islice(spans, most) if size)
            for inner in itertools.islice(_inside(shape), budget):
                budget -= 1
                if shape.spans and inner.kind in ("scalar", "char", "enum"):
                    break
                waiting.append(inner)
    return "%x" % abs(hash(tuple(seen)))


def _inside(shape: Any) -> Iterator[Any]:
    if isinstance(shape, Holder):
        yield shape.target
        return
    for index in range(shape.count):
        yield shape.pair(index)[1] if isinstance(shape, Pairs) else shape.child(index)[1]
