"""Threads and asyncio tasks, and their frames. Unlike pydevd's, a blocked thread's frames can be read."""

import itertools
import traceback
import weakref

from . import engine, reflect, tasks, variables
from .errors import RefusalError
from .steps import ASYNC

LISTED_AWAITED = 5


class Stacks:
    def __init__(self, stops):
        self.stops = stops
        self.thread_ids, self.frame_ids = itertools.count(1), itertools.count(1)
        self.ids, self.owners = weakref.WeakKeyDictionary(), weakref.WeakValueDictionary()
        # By id: the frame, and the thread to read it on. It is emptied when the program resumes.
        self.frames = {}
        self.id_of(engine.MAIN_THREAD)

    def id_of(self, owner):
        if owner not in self.ids:
            self.ids[owner] = next(self.thread_ids)
            self.owners[self.ids[owner]] = owner
        return self.ids[owner]

    def owner(self, thread_id):
        owner = self.owners.get(thread_id)
        if owner is None:
            raise RefusalError("invalid_argument", "Thread %s has ended" % thread_id, "Pick one from list_threads.")
        return owner

    def threads(self):
        threads = engine.program_threads()
        listed = [{"id": self.id_of(thread), "name": name_of(thread)} for thread in threads]
        if not self.stops.stopped_at:
            return listed
        tops = engine.top_frames()
        for entry, thread in zip(listed, threads):
            if not self.stops.settle(thread):
                entry.update(state="blocked", **joining(tops.get(engine.ident_of(thread))))
        frames = (frame for thread in threads for frame in engine.callers_from(tops.get(engine.ident_of(thread))))
        return listed + self.describe_tasks(tasks.all_tasks(frames))

    def describe_tasks(self, all_tasks):
        awaited = {}
        for task in all_tasks:
            for awaiter in tasks.awaiters_of(task):
                awaited.setdefault(awaiter, []).append(tasks.name_of(task))
        listed = []
        for task in all_tasks:
            state = "running task" if tasks.is_running(task) else "waiting task"
            listed.append({"id": self.id_of(task), "name": tasks.name_of(task), "state": state})
            names = awaited.get(task, [])
            if names and not tasks.is_running(task):
                rest = " and %d more" % (len(names) - LISTED_AWAITED) if len(names) > LISTED_AWAITED else ""
                listed[-1]["waitsFor"] = ", ".join(names[:LISTED_AWAITED]) + rest
        return listed

    def stack(self, thread_id, levels):
        owner = self.owner(thread_id)
        thread = self.thread_of(owner)
        if thread is owner or (thread and tasks.is_running(owner)):
            places = list(itertools.islice(self.places(thread), levels or None))
            task = task_on([frame for frame, _ in places])
        else:
            places, task = [(frame, frame.f_lineno) for frame in tasks.frames_of(owner)], owner
        described = [self.describe(frame, line, thread) for frame, line in places]
        for awaiter in tasks.chain_of_awaiters(task) if task is not None else self.idle_tasks(places):
            described.append({"id": 0, "name": tasks.name_of(awaiter), "line": 0, "column": 0, "presentationHint": "label"})
            described += [self.describe(frame, frame.f_lineno, thread) for frame in tasks.frames_of(awaiter)]
        return described[: levels or None]

    def idle_tasks(self, places):
        """If these frames are an event loop with nothing to run, the first of the tasks that wait in user code."""
        frames = [frame for frame, _ in places]
        if not frames or frames[0].f_code.co_name not in ("select", "_poll"):
            return []
        waiting = tasks.all_tasks(frames[:4])
        own = [task for task in waiting if not all(map(engine.is_library, tasks.frames_of(task)))]
        awaiters = {id(awaiter) for task in own for awaiter in tasks.awaiters_of(task)}
        # The tasks that others wait for are the cause of a hang.
        return sorted(own, key=lambda task: id(task) in awaiters)[:LISTED_AWAITED]

    def thread_of(self, owner):
        if reflect.is_a(owner, engine.Thread):
            return owner
        ident = reflect.field(tasks.call(owner, "get_loop"), "_thread_id")
        return next((thread for thread in engine.program_threads() if engine.ident_of(thread) == ident), None)

    def places(self, thread):
        """Frames with their lines, innermost first."""
        seat = self.stops.settle(thread)
        top = seat.frame if seat else engine.top_frame(thread)
        unwound = list(traceback.walk_tb(seat.exception[2])) if seat and seat.exception else []
        if unwound:
            top = unwound[0][0].f_back
        live = ((frame, frame.f_lineno) for frame in engine.callers_from(top))
        return (place for place in itertools.chain(reversed(unwound), live) if not engine.is_debugger(place[0]))

    def describe(self, frame, line, thread):
        frame_id, code = next(self.frame_ids), frame.f_code
        self.frames[frame_id] = frame, thread
        path = engine.paths_of(frame)[0]
        source = {"path": code.co_filename if path.endswith(">") else path}
        return {"id": frame_id, "name": code.co_name, "source": source, "line": line or code.co_firstlineno, "column": 1}


def task_on(frames):
    """The task that these frames run in."""
    outermost = next((frame for frame in reversed(frames) if frame.f_code.co_flags & ASYNC), None)
    if outermost is None:
        return None
    candidates = tasks.all_tasks(engine.callers_from(outermost))
    return next((task for task in candidates if outermost in tasks.frames_of(task)), None)


def joining(top):
    for frame in itertools.islice(engine.callers_from(top), 2):
        if frame.f_code is engine.JOIN_CODE:
            return {"waitsFor": "the end of " + name_of(variables.read(frame)["self"])}
    return {}


def name_of(thread):
    return reflect.plain_text(reflect.field(thread, "_name"))
