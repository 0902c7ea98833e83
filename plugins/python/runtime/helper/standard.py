"""The texts of the standard library's values. A repr is called only where it cannot reach the program's code."""

from __future__ import annotations

import gc
import io
import types
import weakref
from typing import Any, Callable

from . import reflect
from .reflect import field, is_a, name_of, standard_name

Show = Callable[[Any], str]

ATOMS = frozenset(map(id, (type(None), bool, int, float, complex, str, bytes, type(...), types.CodeType)))
CONTAINERS = frozenset(map(id, (list, tuple, dict, set, frozenset)))
# A repr has no bound of its own.
MOST_OBJECTS = 500
LONGEST_TEXT = 10_000
LONGEST_VIEW = 1_000_000
# These take a lock, reap a process, or read a file.
UNSAFE_REPRS = {"concurrent.Future", "multiprocessing.BaseProcess", "_sitebuiltins._Printer"}
# These reprs read only a few fields of an object that holds much more.
FIELDS_READ = {
    "logging.Logger": ("name", "level"),
    "logging.LogRecord": ("name", "levelno", "pathname", "lineno", "msg"),
    "logging.Handler": ("level",),
    "logging.StreamHandler": ("level", "stream"),
    "logging.FileHandler": ("level", "baseFilename"),
    "threading.Thread": ("_name",),
    "threading.Event": ("_flag",),
    "threading.Semaphore": ("_value",),
    "threading.BoundedSemaphore": ("_value",),
    "threading.Barrier": ("_parties",),
    "threading.Condition": ("_lock",),
    "subprocess.Popen": ("args", "returncode"),
    "asyncio.BaseEventLoop": ("_debug",),
    "asyncio.Lock": ("_locked",),
    "asyncio.Event": ("_value",),
    "asyncio.Semaphore": ("_value",),
    "unittest.NonCallableMock": ("_mock_name", "_mock_new_name"),
    "builtins.generator": (),
    "builtins.coroutine": (),
    "builtins.async_generator": (),
    "builtins.frame": (),
    "builtins.builtin_function_or_method": (),
}
# Compiled classes that show their own data, in a subclass too.
SCALARS = {
    "builtins.int",
    "builtins.float",
    "builtins.complex",
    "decimal.Decimal",
    "datetime.date",
    "datetime.timedelta",
}
# The fields of standard exceptions that may be large, and that no message shows.
UNSHOWN = ("fp", "file", "hdrs", "_closer", "output", "stderr")


def text_of(value: Any, show: Show) -> str | None:
    """None if the value is best shown by its fields. `show` gives the text of a part."""
    kind = type(value)
    names = [standard_name(base) for base in reflect.bases_of(kind)]
    if "enum.Enum" in names:
        return write_enum(value, show)
    for base, name in zip(reflect.bases_of(kind), names):
        if name in WRITERS:
            return WRITERS[name](value, show)
        if name in SCALARS:
            return reflect.namespace_of(base)["__repr__"](value)
    has_repr = reflect.owner_of(kind, "__repr__") is not object
    return repr(value) if has_repr and is_inert(value) else None


def is_inert(value: object) -> bool:
    """Whether all that a repr could reach from this value is the standard library's, and small."""
    pending, seen = [value], set()
    while pending:
        item = pending.pop()
        if id(item) not in seen:
            seen.add(id(item))
            parts = parts_of(item)
            if parts is None or len(seen) + len(pending) + len(parts) > MOST_OBJECTS:
                return False
            pending += parts
    return True


def parts_of(value: Any) -> list[Any] | None:
    """What a value's repr may show, or None if it must not be called."""
    kind = type(value)
    if id(kind) in ATOMS:
        return None if (kind is str or kind is bytes) and len(value) > LONGEST_TEXT else []
    if id(kind) in CONTAINERS:
        return None if len(value) > MOST_OBJECTS else gc.get_referents(value)
    if is_a(value, type):
        return [] if reflect.is_standard(kind) else None
    if kind is types.FunctionType:
        return [] if reflect.is_standard_file(value.__code__.co_filename) else None
    owner, method = reflect.method_of(kind, "__repr__")
    if not reflect.is_standard(kind) or standard_name(owner) in UNSAFE_REPRS or is_a(value, weakref.ref):
        return None
    # The program may have replaced the method.
    parts = [] if type(method) is types.WrapperDescriptorType else [method]
    if standard_name(owner) in FIELDS_READ:
        return parts + [field(value, name) for name in FIELDS_READ[standard_name(owner)]]
    if standard_name(kind) in ("datetime.datetime", "datetime.time"):
        # The collector does not know of this one.
        return [*parts, value.tzinfo]
    return parts + gc.get_referents(value)


def native(value: Any, base_name: str, name: str) -> Any:
    """An attribute or a method as a compiled base class has it, whatever a subclass overrides."""
    base = next(base for base in reflect.bases_of(type(value)) if standard_name(base) == base_name)
    return reflect.namespace_of(base)[name].__get__(value)


def write_class(value: type, _show: Show) -> str:
    module = reflect.module_of(value)
    prefix = "" if module in ("", "builtins") else module + "."
    return f"<class '{prefix}{reflect.qualified_name_of(value)}'>"


def write_module(value: object, show: Show) -> str:
    file = field(value, "__file__")
    return f"<module {show(field(value, '__name__'))}{'' if file is None else ' from ' + show(file)}>"


def write_function(value: types.FunctionType, _show: Show) -> str:
    return f"<function {reflect.plain_text(value.__qualname__)}>"


def write_method(value: types.MethodType, show: Show) -> str:
    function = value.__func__
    name = reflect.plain_text(function.__qualname__) if type(function) is types.FunctionType else show(function)
    return f"<bound method {name} of {show(value.__self__)}>"


def write_enum(value: object, show: Show) -> str:
    name = reflect.plain_text(field(value, "_name_"))
    return f"<{name_of(type(value))}{name and '.' + name}: {show(field(value, '_value_'))}>"


def write_exception(value: BaseException, show: Show) -> str:
    arguments, cause = arguments_of(value), vars(BaseException)["__cause__"].__get__(value)
    parts = [*map(show, arguments[:10]), *([f"… {len(arguments)} items"] if len(arguments) > 10 else [])]
    if is_a(value, OSError) and field(value, "filename") is not None:
        parts.append(show(field(value, "filename")))
    return f"{name_of(type(value))}({', '.join(parts)}){'' if cause is None else ' from ' + show(cause)}"


def write_buffer(value: object, show: Show) -> str:
    base = "_io.StringIO" if is_a(value, io.StringIO) else "_io.BytesIO"
    if native(value, base, "closed"):
        return f"<closed {name_of(type(value))}>"
    return f"{name_of(type(value))}({show(native(value, base, 'getvalue')())})"


def write_view(value: memoryview, show: Show) -> str:
    if repr(value).startswith("<released"):
        return "<released memoryview>"
    if value.ndim != 1 or value.format != "B":
        return f"memoryview(shape={value.shape}, format={value.format!r})"
    return f"memoryview({show(value[:LONGEST_VIEW].tobytes())})"


def write_queue(value: object, show: Show) -> str:
    items = field(value, "queue")
    items = field(value, "_queue") if items is None else items
    return f"{name_of(type(value))}({show(items)})"


def hides_contents(value: object) -> bool:
    """Whether its repr is the standard library's, and says less than its writer does."""
    owner = standard_name(reflect.method_of(type(value), "__repr__")[0])
    return owner in ("builtins.memoryview", "builtins.BaseException", "asyncio.Queue")


def write_datetime(value: Any, show: Show) -> str:
    zone = native(value, "datetime.datetime", "tzinfo")
    if is_inert(zone):
        return native(value, "datetime.datetime", "__repr__")()
    day, time = native(value, "datetime.datetime", "date")(), native(value, "datetime.datetime", "time")()
    return f"{name_of(type(value))}({day} {time}, tzinfo={show(zone)})"


def write_reference(value: Any, show: Show) -> str:
    target = weakref.ref.__call__(value)
    return "<weakref; dead>" if target is None else f"<weakref to {show(target)}>"


def write_future(value: object, show: Show) -> str:
    state = reflect.plain_text(field(value, "_state")).lower()
    return f"<{name_of(type(value))} {state}{outcome(state, lambda name: field(value, name), show)}>"


def write_awaitable(value: object, show: Show) -> str:
    state = native(value, "_asyncio.Future", "_state").lower()
    task = reflect.loaded("_asyncio", "Task")
    if is_a(value, task):
        state += f" name={show(task.get_name(value))} coro={show(task.get_coro(value))}"
    result = outcome(state, lambda name: native(value, "_asyncio.Future", name), show)
    return f"<{name_of(type(value))} {state}{result}>"


def outcome(state: str, read: Callable[[str], Any], show: Show) -> str:
    if not state.startswith("finished"):
        return ""
    return (
        f" result={show(read('_result'))}" if read("_exception") is None else f" exception={show(read('_exception'))}"
    )


def write_process(value: object, show: Show) -> str:
    pid = field(field(value, "_popen"), "pid")
    return f"<{name_of(type(value))} name={show(field(value, '_name'))}{'' if pid is None else ' pid=' + show(pid)}>"


# For these classes and their subclasses.
WRITERS: dict[str, Callable[[Any, Show], str]] = {
    "builtins.type": write_class,
    "builtins.module": write_module,
    "builtins.function": write_function,
    "builtins.method": write_method,
    "builtins.BaseException": write_exception,
    "builtins.weakref": write_reference,
    "weakref.ReferenceType": write_reference,
    "builtins.memoryview": write_view,
    "_io.StringIO": write_buffer,
    "_io.BytesIO": write_buffer,
    "queue.Queue": write_queue,
    "asyncio.Queue": write_queue,
    "datetime.datetime": write_datetime,
    "concurrent.Future": write_future,
    "_asyncio.Future": write_awaitable,
    "multiprocessing.BaseProcess": write_process,
}


def arguments_of(error: BaseException) -> tuple[Any, ...]:
    return vars(BaseException)["args"].__get__(error)


def message_of(error: BaseException, show: Show) -> str | None:
    """What `str` gives for an exception, or None if only the program's code can say."""
    (owner, method), arguments = reflect.method_of(type(error), "__str__"), arguments_of(error)
    is_compiled = type(method) is types.WrapperDescriptorType
    if not reflect.is_standard(owner) or not (is_compiled or reflect.is_standard(type(error))):
        return None
    if owner is BaseException or owner is AttributeError or owner is NameError or owner is KeyError:
        if len(arguments) == 1 and type(arguments[0]) is str and owner is not KeyError:
            return arguments[0]
        if not is_inert(arguments):
            return ", ".join(map(show, arguments[:10]))
        return method(error)
    parts = [item for name, item in reflect.fields_of(error).items() if name not in UNSHOWN]
    return method(error) if is_inert([arguments, parts] if is_compiled else [method, arguments, parts]) else None
