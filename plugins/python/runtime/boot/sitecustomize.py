"""Python loads this at its start, from PYTHONPATH. A child may be any Python, so this file is fit for all of them."""

import os
import sys

HERE = os.path.dirname(__file__)


def leave_the_path():
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    sys.path_importer_cache.pop(HERE, None)


def run_real_sitecustomize():
    this = sys.modules.pop(__name__)
    try:
        import sitecustomize
    except ImportError as error:
        if __name__ not in str(error):
            raise
    finally:
        sys.modules.setdefault(__name__, this)


start = None
if sys.version_info >= (3, 8) and "_debugmcp_boot" not in sys.modules:
    from _debugmcp_boot import start
leave_the_path()
if start:
    start.at_start_up()
run_real_sitecustomize()
