"""asyncio's tasks: where each waits, and for which other."""

import functools
import types

from . import reflect, variables

# What gather, wait, wait_for and shield call the future that stands between a task and the one that awaits it.
GO_BETWEENS = ("outer", "waiter")


def all_tasks(frames):
    """The unfinished tasks of the event loops that these frames run."""
    all_of_loop = reflect.loaded("asyncio.tasks", "all_tasks")
    if all_of_loop is None:
        return []
    runners = [frame for frame in frames if frame.f_code.co_name in ("run_forever", "run") and is_asyncio(frame)]
    owners = [variables.read(frame).get("self") for frame in runners]
    loops = [reflect.dict_of(owner).get("_loop", owner) for owner in owners]
    found = [task for loop in {id(loop): loop for loop in loops if loop is not None}.values() for task in all_of_loop(loop)]
    return sorted(filter(is_task, found), key=lambda task: (len(name_of(task)), name_of(task)))


def is_task(value):
    return reflect.is_a(value, classes("asyncio.tasks", "_CTask", "_PyTask"))


def is_future(value):
    return reflect.is_a(value, classes("asyncio.futures", "_CFuture", "_PyFuture"))


def classes(module, *names):
    return tuple(filter(None, (reflect.loaded(module, name) for name in names)))


def call(task, method):
    """As asyncio has it, whatever a subclass overrides."""
    base = next(base for base in classes("asyncio.tasks", "_CTask", "_PyTask") if reflect.is_a(task, base))
    return getattr(base, method)(task)


def name_of(task):
    return reflect.plain_text(call(task, "get_name"))


def is_asyncio(frame):
    return reflect.plain_text(frame.f_globals.get("__name__")).startswith("asyncio.")


def frames_of(task):
    """Innermost first. For the task that runs, only its first coroutine."""
    frames, awaitable = [], call(task, "get_coro")
    while attribute(awaitable, "frame"):
        frames.append(attribute(awaitable, "frame"))
        awaitable = attribute(awaitable, "await" if type(awaitable) is types.CoroutineType else "yieldfrom")
    return frames[::-1]


def attribute(awaitable, name):
    if not reflect.is_exactly(awaitable, types.CoroutineType, types.GeneratorType):
        return None
    return getattr(awaitable, ("cr_" if type(awaitable) is types.CoroutineType else "gi_") + name)


def is_running(task):
    return bool(attribute(call(task, "get_coro"), "running"))


def awaiters_of(future, depth=3):
    """The tasks that this future's end concerns. Its callbacks are the only record of them."""
    found = []
    for callback, _context in getattr(future, "_callbacks", None) or ():
        for other in filter(is_future, bound_to(callback)):
            if is_task(other):
                found.append(other)
            elif depth > 0:
                found += awaiters_of(other, depth - 1)
    return list(dict.fromkeys(found))


def bound_to(callback):
    if type(callback) is functools.partial:
        return callback.args
    if type(callback) is types.FunctionType:
        cells = zip(callback.__code__.co_freevars, callback.__closure__ or ())
        return [cell.cell_contents for name, cell in cells if name in GO_BETWEENS]
    is_bound = reflect.is_exactly(callback, types.MethodType, types.BuiltinMethodType) or reflect.name_of(type(callback)) == "TaskWakeupMethWrapper"
    owner = callback.__self__ if is_bound else None
    # A task, or a TaskGroup.
    return [reflect.dict_of(owner).get("_parent_task", owner)]


def chain_of_awaiters(task):
    chain = [task]
    while True:
        awaiter = next((other for other in awaiters_of(chain[-1]) if other not in chain), None)
        if awaiter is None:
            return chain[1:]
        chain.append(awaiter)
