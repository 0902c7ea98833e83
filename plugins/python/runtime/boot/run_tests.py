"""Runs one test of a file, or all of it. Its arguments: runner, file, name, runner's own."""

import importlib
import importlib.util
import os
import sys
import threading

RECORDING = sys.modules.get("_debugmcp_recorder.start")
if not RECORDING:
    import pydevd
    from _pydevd_bundle.pydevd_comm_constants import CMD_RETURN
    from _pydevd_bundle.pydevd_net_command import NetCommand

RUNNER, FILE, NAME, *EXTRA = sys.argv[1:]


def choose(tests, names_of):
    """`names_of` gives the names that a test answers to, with its usual one first."""
    chosen = [test for test in tests if NAME == "*" or NAME in names_of(test)]
    if not chosen and RECORDING:
        RECORDING.writers[0].essential("noSuchTest", NAME, [names_of(test)[0] for test in tests])
    elif not chosen:
        event = {"type": "event", "event": "debugmcpNoSuchTest"}
        event["body"] = {"name": NAME, "known": [names_of(test)[0] for test in tests]}
        pydevd.get_global_debugger().writer.add_command(NetCommand(CMD_RETURN, 0, event, is_json=True))
        # The host ends this process. To exit first would be to race the news.
        threading.Event().wait(60)
    return chosen


def run_pytest():
    import pytest

    class Plugin:
        failed_to_collect = False

        def pytest_collectreport(self, report):
            self.failed_to_collect |= report.failed

        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config):
            # pytest-xdist would run the test where this plugin is not.
            if getattr(config.option, "numprocesses", None):
                config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []

        @pytest.hookimpl(tryfirst=True)
        def pytest_collection_modifyitems(self, items):
            if not self.failed_to_collect:
                items[:] = choose(items, names_of_item)

    # Before Python 3.12, coverage would take the place of the debugger's trace function.
    no_coverage = ["--no-cov"] if importlib.util.find_spec("pytest_cov") else []
    return pytest.main([FILE, "--capture=no", "--quiet", "--tb=short", *no_coverage, *EXTRA], plugins=[Plugin()])


def names_of_item(item):
    path, bracket, parameters = item.nodeid.partition("::")[2].partition("[")
    # pytest escapes what is not printable ASCII in a parameter's id.
    spellings = [parameters, parameters.encode("ascii", "backslashreplace").decode("unicode_escape", "replace")]
    return names_from(path.split("::"), "::", [bracket + spelling for spelling in spellings]) + [item.nodeid]


def names_from(parts, separator, suffixes=("",)):
    """With or without its classes and its parameters. A class's name means all of its tests."""
    paths = [joint.join(parts) for joint in (separator, ".", "::")] + parts[-1:]
    classes = [joint.join(parts[:end]) for joint in (".", "::") for end in range(1, len(parts))]
    return [path + suffix for path in paths for suffix in suffixes] + paths + classes


def run_unittest():
    import unittest

    class Runner(unittest.TextTestRunner):
        def run(self, test):
            return super().run(choose_cases(test))

    return unittest.main(importlib.import_module(module_name()), argv=["unittest", *EXTRA], testRunner=Runner)


def run_django():
    """Only `manage.py` knows the settings, and only its runner sets up a database for tests."""
    import runpy
    import unittest

    load = unittest.TestLoader.loadTestsFromModule
    unittest.TestLoader.loadTestsFromModule = lambda *args, **kwargs: choose_cases(load(*args, **kwargs))
    sys.argv[:] = ["manage.py", "test", module_name(), *EXTRA]
    runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")


def choose_cases(suite):
    import unittest

    def cases_in(test):
        return [case for each in test for case in cases_in(each)] if isinstance(test, unittest.TestSuite) else [test]

    def names_of_case(case):
        return names_from([type(case).__name__, case._testMethodName], ".") + [case.id()]

    return unittest.TestSuite(choose(cases_in(suite), names_of_case))


def is_for_django():
    if not os.path.isfile("manage.py") or importlib.util.find_spec("pytest_django"):
        return False
    with open("manage.py", "rb") as manage, open(FILE, "rb") as tests:
        return b"django" in manage.read() and b"TestCase" in tests.read()


def module_name():
    """Its name in its package, so that relative imports work. The package is put within reach."""
    root, name = os.path.split(os.path.splitext(FILE)[0])
    while os.path.isfile(os.path.join(root, "__init__.py")):
        root, package = os.path.split(root)
        name = package + "." + name
    sys.path.insert(0, root)
    return name


# As under `python -m pytest`.
sys.path[: 0 if getattr(sys.flags, "safe_path", False) else 1] = [os.getcwd()]
# For a project that is not installed.
if os.path.isdir("src") and not os.path.isfile(os.path.join("src", "__init__.py")):
    sys.path.append(os.path.abspath("src"))
if RUNNER == "any" and is_for_django():
    sys.exit(run_django())
uses_pytest = RUNNER == "pytest" or (RUNNER == "any" and importlib.util.find_spec("pytest"))
sys.exit(run_pytest() if uses_pytest else run_unittest())
