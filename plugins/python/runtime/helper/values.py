"""Variables, pages of children, and evaluation, for the frame of the request."""

import inspect
import itertools
import types

from . import containers, reflect, standard, variables
from .previews import TEXTS, Preview, field_names, is_struct, runner_fields
from .reflect import is_a, is_dunder, name_of

TEXT_ROOM = 256
# A listing shows many values, and the agent can open any of them.
STRUCTURE_ROOM = 110
MESSAGE_ROOM = 600
DEFINITIONS = (types.ModuleType, types.FunctionType, types.BuiltinFunctionType, type)
LEAVES = TEXTS + (bool, int, float, complex, type(None), range, types.FunctionType, types.MethodType)
# The variables of pydevd, and those of the assertions that pytest rewrites.
HIDDEN = ("__pydevd", "@py")

# The values that have a handle, each with the expression that reads it. Emptied when the program resumes, so that we
# keep nothing alive.
held = []


def describe(name, value, path=None, room=None, runs_code=False):
    preview = Preview(value, room or (TEXT_ROOM if is_a(value, TEXTS) else STRUCTURE_ROOM), runs_code, bool(room))
    variable = {"name": name, "value": preview.text, "type": name_of(type(value)), "truncated": preview.truncated}
    if has_children(value):
        held.append((value, path))
        variable.update(handle=len(held) - 1, identity=str(id(value)))
    return variable


def has_children(value):
    try:
        if reflect.is_exactly(value, *LEAVES) or reflect.standard_name(type(value)) in standard.SCALARS:
            return False
        return item_count(value) > 0 or bool(members_of(value)) or bool(getters_of(value))
    except Exception:
        return False


def item_count(value):
    contents = containers.contents_of(value)
    return contents.size if contents else 0


def items_of(value, path, start, stop):
    contents = containers.contents_of(value)
    names = field_names(value)
    for index, item in enumerate(itertools.islice(contents.items, start, stop), start):
        if contents.is_mapping:
            key = Preview(item[0], 80)
            is_literal = reflect.is_exactly(item[0], str, int, bytes) and not key.truncated
            inner = "%s[%s]" % (path, key.text) if is_literal else "list(%s.values())[%d]" % (path, index)
            yield key.text, item[1], path and inner
        else:
            inner = ("%s[%d]" if contents.is_indexed else "list(%s)[%d]") % (path, index)
            yield names[index] if index < len(names) else str(index), item, path and inner


def members_of(value):
    if is_struct(value):
        return []
    members = [(name, item) for name, item in reflect.fields_of(value).items() if not is_dunder(name)]
    hidden = runner_fields(value)
    members.sort(key=lambda member: member[0] in hidden)
    if is_a(value, BaseException):
        members.insert(0, ("args", standard.arguments_of(value)))
        links = [(name, vars(BaseException)[name].__get__(value)) for name in ("__cause__", "__context__")]
        members += [link for link in links if link[1] is not None][:1]
    return members


def getters_of(value):
    if containers.is_numpy(value):
        return []
    stored = reflect.fields_of(value)
    return [name for name in reflect.getters_of(type(value)) if name not in stored]


def describe_getter(name, path):
    text = "<not run: evaluate %s.%s>" % (path, name) if path else "<not run>"
    return {"name": name, "value": text, "type": "property", "truncated": False}


def children(_frame, handle, start, count):
    value, path = held[handle]
    items, members, getters = item_count(value), members_of(value), getters_of(value)
    stop = start + count
    page = [describe(*item) for item in items_of(value, path, start, stop)] if start < items else []
    start, stop = max(start - items, 0), max(stop - items, 0)
    hidden = runner_fields(value)
    page += [
        dict(describe(name, item, path and path + "." + name), special=name in hidden)
        for name, item in members[start:stop]
    ]
    start, stop = max(start - len(members), 0), max(stop - len(members), 0)
    page += [describe_getter(name, path) for name in getters[start:stop]]
    return {"variables": page, "total": items + len(members) + len(getters)}


def scope(frame, which, start, count):
    from . import digests, imports

    own = variables.read(frame)
    namespace = own if which == "locals" else variables.copy(frame.f_globals, None)
    code = frame.f_code
    is_module = which != "locals" or code.co_name == "<module>"
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]

    imported = imports.imported_names(frame, namespace, is_module=is_module)

    def is_special(name, value):
        if name in imported and (is_module or name not in arguments):
            return True
        return is_dunder(name) or name.startswith(".") or (is_module and is_a(value, DEFINITIONS))

    def path_of(name, value):
        return name if own.get(name, value) is value else "globals()[%r]" % name

    entries = [(name, value) for name, value in namespace.items() if not name.startswith(HIDDEN)]
    entries.sort(key=lambda entry: (is_special(*entry), entry[0] not in arguments))
    page = [
        dict(
            describe(name, value, path_of(name, value)),
            special=is_special(name, value),
            isArgument=name in arguments and not is_module,
            digest=digests.digest_of(value) if which == "locals" and not is_special(name, value) else "",
        )
        for name, value in entries[start : start + count]
    ]
    return {"variables": page, "total": len(entries)}


def evaluate(frame, source, room, extra, has_ended):
    from . import expressions

    value = expressions.run(frame, source, extra, has_ended=has_ended)
    return describe("", value, path_from(source), room, runs_code=True)


def assign(frame, target, source, extra, has_ended):
    from . import expressions

    return describe("", expressions.assign(frame, target, source, extra, has_ended=has_ended), path_from(target))


def path_from(source):
    source = source.strip()
    return source if all(part.isidentifier() for part in source.split(".")) else "(%s)" % source


def describe_outcome(value, is_thrown):
    if not is_thrown:
        return describe("return", value)
    return dict(describe("exception", value), value=exception_text(value)[:TEXT_ROOM], thrown=True)


def exception_name(error):
    module = reflect.module_of(type(error))
    return ("" if module in ("builtins", "__main__") else module + ".") + reflect.qualified_name_of(type(error))


def exception_message(error, path=None):
    """If its class has a `__str__` of the program's, what it holds."""

    def show(part):
        return Preview(part, MESSAGE_ROOM).text

    try:
        message = standard.message_of(error, show)
    except Exception:
        message = None
    if message is not None:
        return reflect.plain_text(message)
    fields = ["%s=%s" % (name, Preview(item, 80).text) for name, item in members_of(error)[1:9] if not is_dunder(name)]
    parts = ", ".join([Preview(part, 200).text for part in standard.arguments_of(error)[:5]] + fields)
    return "%s <__str__ not run%s>" % (parts[:400], ": evaluate str(%s)" % path if path else "")


def exception_text(error):
    message = exception_message(error).strip()
    return exception_name(error) + (": " + message if message else "")
