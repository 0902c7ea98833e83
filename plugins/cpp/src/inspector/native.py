"""The modules of the native library, beside which these are installed."""

from importlib import import_module
from typing import Any

engine: Any = import_module(".engine", __package__)
flow: Any = import_module(".flow", __package__)
shapes: Any = import_module(".shapes", __package__)
sources: Any = import_module(".sources", __package__)
values: Any = import_module(".values", __package__)
