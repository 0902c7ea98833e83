"""The values that a statement reads and writes, as the pairs of an event."""

from __future__ import annotations

from .previews import MISSING, encode, field, identity, shape_of
from .writer import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Tuple

    from .statements import Statement

    # The text before the value in an event, the variable, and the fields after it.
    Probe = Tuple[str, str, Tuple[str, ...]]


class Probes:
    def __init__(self, statement: Statement, class_name: str) -> None:
        paths = [*statement.reads, *statement.writes]
        owners = {path.rpartition(".")[0]: None for path in paths if "." in path}
        self.reads = probes_of(statement.reads, class_name)
        self.owners = probes_of([path for path in owners if path not in statement.reads], class_name)
        self.writes = probes_of({**statement.writes, **statement.changes}, class_name)


def key_of(path: str) -> str:
    return "," + quote(path) + ","


def probes_of(paths: Iterable[str], class_name: str) -> list[Probe]:
    def mangled(name: str) -> str:
        is_private = class_name and name.startswith("__") and not name.endswith("__")
        return "_" + class_name.lstrip("_") + name if is_private else name

    split = [(path, [mangled(name) for name in path.split(".")]) for path in paths]
    return [(key_of(path), names[0], tuple(names[1:])) for path, names in split]


def look_up(probe: Probe, local: Any, module: dict[str, Any]) -> Any:
    value = local.get(probe[1], MISSING)
    if value is MISSING:
        value = dict.get(module, probe[1], MISSING)
    for name in probe[2]:
        if value is MISSING:
            break
        value = field(value, name)
    return value


def read(probes: Probes, local: Any, module: dict[str, Any], told: dict[str, str], containers: list[Probe]) -> str:
    """Leaves out what `told` shows to be known, and adds to `containers` those that a library could change."""
    pairs = ""
    for probe in probes.reads:
        key, name, fields = probe
        value = local.get(name, MISSING)
        if fields or value is MISSING:
            value = look_up(probe, local, module)
        if type(value) is str:
            text = encode(value)
        elif value is MISSING:
            text = "null" if key in told else None
        else:
            shape = shape_of(value)
            if shape.is_container:
                containers.append(probe)
            # A receiver is on nearly every line, and its fields are told of as they are used.
            is_receiver = key == ',"self",' and shape.has_identity and not shape.is_container
            text = str(identity(value)) if shape.is_code or is_receiver else encode(value)
        if text and told.get(key) != text:
            told[key] = text
            pairs += key + text
    for probe in probes.owners:
        value = look_up(probe, local, module)
        if value is not MISSING:
            key, text = probe[0], str(identity(value))
            known = told.get(key, "")
            if known != text and not known.endswith("," + text + "]"):
                told[key] = text
                pairs += key + text
    return pairs


def written(probes: list[Probe], local: Any, module: dict[str, Any], told: dict[str, str], if_changed: bool) -> str:
    pairs = ""
    for probe in probes:
        text = encode(look_up(probe, local, module))
        if not if_changed or told.get(probe[0]) != text:
            told[probe[0]] = text
            pairs += probe[0] + text
    return pairs
