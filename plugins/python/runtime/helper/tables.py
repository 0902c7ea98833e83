"""The shape and types of pandas' frames and series. Their storage is asked, so no method of a subclass runs."""

from __future__ import annotations

from typing import Any, Iterable, Iterator, NamedTuple

from . import reflect


class Table(NamedTuple):
    shape: tuple[int, ...]
    # Each label with the name of its type.
    columns: Iterable[tuple[Any, str]]
    is_frame: bool


def is_of(value: object, *packages: str) -> bool:
    return reflect.module_of(type(value)).partition(".")[0] in packages


def storage_of(value: object) -> Any:
    """None for any other value."""
    storage = dict.get(reflect.dict_of(value), "_mgr")
    return storage if storage is not None and is_of(storage, "pandas") and hasattr(storage, "blocks") else None


def table_of(value: object) -> Table | None:
    storage = storage_of(value)
    if storage is None:
        return None
    shape = tuple(map(len, reversed(storage.axes)))
    if len(shape) == 2:
        return Table(shape, columns_of(storage), is_frame=True)
    return Table(shape, [(reflect.field(value, "_name"), type_of(storage.blocks[0]))], is_frame=False)


def columns_of(storage: Any) -> Iterator[tuple[Any, str]]:
    for at, label in enumerate(storage.axes[0]):
        yield label, type_of(storage.blocks[storage.blknos[at]])


def type_of(block: Any) -> str:
    """The program may have a type of array of its own."""
    values = block.values
    return values.dtype.name if is_of(values, "numpy", "pandas") else reflect.name_of(type(values))


def arrays_of(storage: Any) -> list[Any]:
    """What holds its data: NumPy's arrays, where it has them."""
    arrays = [block.values for block in storage.blocks if is_of(block.values, "numpy", "pandas")]
    inner = ("_ndarray", "_data", "_mask")
    return [
        each for array in arrays for each in [getattr(array, name) for name in inner if hasattr(array, name)] or [array]
    ]
