"""What a value is to a reader, whatever its layout in memory."""

import codecs
import itertools
import re

from . import engine


class Shape:
    """`child(index)` gives a name and a value, for each index below `count`."""

    count = 0
    # If set, it gives the address and the size of each piece of memory that holds the items.
    spans = None


class Leaf(Shape):
    def __init__(self, text):
        self.text = text


class Text(Shape):
    """`length` is in units of `width` bytes. Without one, the text ends at its first zero, or at `limit`."""

    PAGE = 256

    def __init__(self, address, length=None, width=1, limit=None, data=None):
        """`data` is for a text that the program does not hold."""
        self.address, self.width, self.limit, self.data = address, width, limit, data
        self.length = length if data is None else len(data) // width

    def read(self, most):
        """The bytes of its first `most` units."""
        if self.data is not None:
            return self.data[: most * self.width]
        if self.length is not None:
            return engine.read(self.address, min(most, self.length) * self.width) if self.length else b""
        wanted = min(most, self.limit or most) * self.width
        data, searched = b"", 0
        while len(data) < wanted:
            # The memory after a text's last page may not be mapped.
            at = self.address + len(data)
            data += engine.read(at, self.PAGE - at % self.PAGE)
            end = data.find(bytes(self.width), searched)
            while end > 0 and end % self.width:
                end = data.find(bytes(self.width), end + 1)
            if end >= 0:
                return data[: min(end, wanted)]
            searched = len(data) - len(data) % self.width
        return data[:wanted]


class Items(Shape):
    # For bytes: what to show in their place, if it reads as text.
    text = None

    def __init__(self, count, item, brackets="[]", first_index=0):
        if count < 0:
            raise ValueError("a negative size")
        self.count, self.item, self.brackets, self.first_index = count, item, brackets, first_index

    def child(self, index):
        return str(index + self.first_index), self.item(index)


class Pairs(Shape):
    """`pair(index)` gives a key and a value."""

    def __init__(self, count, pair):
        self.count, self.pair = count, pair


class Fields(Shape):
    def __init__(self, label, fields, positional=False):
        self.label, self.fields, self.positional, self.count = label, fields, positional, len(fields)

    def child(self, index):
        return self.fields[index]


class Holder(Shape):
    """Stands for another value, as a pointer or an optional does. `prefix` goes before that value's text."""

    def __init__(self, target, prefix=""):
        self.target, self.prefix = target, prefix


class Made:
    """A value that the program does not hold, such as a length or a slice."""

    kind = "made"
    address = None

    def __init__(self, type_name, shape=None, scalar=None):
        self.type_name, self.shape, self._scalar = type_name, shape, scalar
        if shape is None:
            self.kind = "scalar"

    def scalar(self):
        return self._scalar


def contiguous(address, count, item_type, are_bytes=False):
    size = item_type.size
    items = Items(count, lambda index: item_type.at(address + index * size))
    items.spans = lambda: [(address, count * size)]
    items.text = Text(address, count) if are_bytes else None
    return items


def reads_as_text(data: bytes) -> bool:
    """Whether these bytes, which may end inside a character, are printable UTF-8."""
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        return False
    visible = re.sub("[\t\r\n]", "", text)
    return len(visible) > 1 and visible.isprintable()


def indexed(iterator):
    """Access by index to what can only be walked. The walk goes no further than is asked."""
    seen = []

    def item(index):
        seen.extend(itertools.islice(iterator, max(0, index + 1 - len(seen))))
        return seen[index]

    return item


def word(address):
    """The pointer or size that lies there."""
    return int.from_bytes(engine.read(address, engine.word_size()), "little")


def pointer_to(address, target):
    return Holder(target, "%#x → " % address)
