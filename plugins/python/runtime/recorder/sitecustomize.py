"""Python loads this at its start, from PYTHONPATH. It may be any Python, so the syntax suits them all."""

import os
import sys

# The plugin fills this in for each run.
SETTINGS = {}

HERE = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != HERE]
sys.path_importer_cache.pop(HERE, None)

if sys.version_info >= (3, 8) and "_debugmcp_recorder" not in sys.modules:
    sys.path.insert(0, SETTINGS["library"])
    try:
        from _debugmcp_recorder.start import start  # pyright: ignore[reportMissingImports]
    finally:
        sys.path_importer_cache.pop(sys.path.pop(0), None)
    start(SETTINGS)

# The user or the system may have a module of this name too.
this = sys.modules.pop(__name__)
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault(__name__, this)
