"""What a language's own module may replace."""

from . import engine

# Whether a pointer stands for what it points to, as Rust's references do.
FOLLOWS_POINTERS = False
# Whether the type that the engine calls `char` is C's, so that a pointer to it is a text.
HAS_C_CHARS = True
# The names of the compiler's own local variables, which a user may give to theirs too.
GENERATED_NAMES = ()
# Whether the compiler ends a line at a lone carriage return.
CR_ENDS_LINE = True
# Whether to read a function's machine code, for one hit to a pass of a line and for what is true of its variables.
READS_CODE = False
# Whether unoptimised code may work on registers, and keep a variable's memory only for debuggers.
KEEPS_COPIES = False
# A pattern for the source lines on which a coroutine may suspend.
SUSPENDING_LINE = None
# Whether a step into a line finds the user's code that a library calls for it. It needs READS_CODE.
ENTERS_CALLBACKS = False
# How to make the program read a variable from memory, given its name.
KEEP_IN_MEMORY = "Declare %s without const, and restart."


def is_optimized(function):
    return function.lacks_frame_pointer


def shape_of(value):
    """The shape of one of the language's own types. It may raise where the layout is not as expected."""
    return None


def shape_of_elements(value):
    """The shape of a pointer or an array, where it is not C's."""
    return None


def evaluate(text, frame, timeout):
    """The value of an expression, or nothing to leave it to the engine. With no timeout, it must make no call."""
    return None


def shorten(name):
    """A type's or a function's name, as people write it."""
    return name


def type_name(name):
    return shorten(name)


def describe_trap(function, frame):
    """The `name` and `message` of what is raised, on entry to a trap's function, and whether it `isCaught`."""
    return None


def returned_value(return_type, frame):
    """What a function has just returned to this frame. The engines find it by C's rules."""
    return engine.returned_value()


def passes_over(name, is_on_line):
    """Whether a step into a line keeps out of this function, which the line calls itself or through others."""
    return False


def is_cleanup(name):
    """Whether this function is the compiler's code to drop a coroutine, which bears the lines of its awaits."""
    return False


def coroutine_in(function):
    """A `walks.Coroutine`, if this `flow.Function` is the one that runs it."""
    return None


def coroutine_made_by(function):
    """The `flow.Function` that runs the coroutine which a call of this one only sets up."""
    return None


def locals_of(frame):
    """As `frame.locals()` gives them, but as the source has them."""
    return frame.locals()


def frame_name(frame, name):
    """Nothing for a caller that is the compiler's own, though it has a line of the user's."""
    return name


def is_generated(name, declaration):
    """Whether a variable of one of those names is the compiler's, given the source line that declares it."""
    return False


from .language import *  # noqa: E402, F403
