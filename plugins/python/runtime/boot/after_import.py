"""Acts on a module once the program has imported it, and imports none itself."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

actions: dict[str, Callable[[Any], object]] = {}


def after_import(name: str, action: Callable[[Any], object]) -> None:
    if name in sys.modules:
        return act(action, sys.modules[name])
    if not actions:
        sys.meta_path.insert(0, Finder)  # pyright: ignore[reportArgumentType]
    actions[name] = action


def act(action: Callable[[Any], object], module: Any) -> None:
    try:
        action(module)
    except (AttributeError, RuntimeError):
        # A version that is built otherwise, or the user's own module of that name, must still load.
        pass


class Finder:
    """Leaves the finding to the others."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        if name not in actions:
            return None
        finders: list[Any] = sys.meta_path
        later = [each for each in finders[finders.index(Finder) + 1 :] if hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in later)), None)
        # Only this kind of loader serves a single module.
        if spec and type(spec.loader).__name__ == "SourceFileLoader":
            loader = spec.loader

            def exec_module(module: Any) -> None:
                del loader.exec_module
                loader.exec_module(module)
                act(actions[name], module)

            loader.exec_module = exec_module
        return spec
