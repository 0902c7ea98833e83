"""Tells the user's files from those of Python, its tools and the project's dependencies."""

from __future__ import annotations

import os
import sys

DEPENDENCY_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pypackages__", ".tox", ".nox", ".eggs"}
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


class UserCode:
    def __init__(self, roots: list[str], files: list[str]) -> None:
        """`files` count wherever they lie, and so do their installed copies."""
        self.roots = [os.path.join(root, "") for root in roots]
        self.files = files
        self.standard_library = os.path.join(os.path.realpath(os.path.dirname(os.__file__)), "")
        self.scripts = os.path.realpath(os.path.dirname(sys.executable or os.sep))
        self.folders: dict[str, bool] = {}

    def has(self, name: str) -> bool:
        if name.startswith("<"):
            return False
        path = os.path.realpath(name)
        folder = os.path.dirname(path)
        if folder not in self.folders:
            self.folders[folder] = folder != self.scripts and self.has_folder(os.path.join(folder, ""))
        return (self.folders[folder] and os.path.isfile(path)) or any(is_same(path, each) for each in self.files)

    def has_folder(self, folder: str) -> bool:
        root = max((each for each in self.roots if folder.startswith(each)), key=len, default=None)
        if root is None or folder.startswith(self.standard_library):
            return False
        for name in folder[len(root) :].split(os.sep)[:-1]:
            root = os.path.join(root, name)
            if name in DEPENDENCY_FOLDERS or any(os.path.exists(root + os.sep + each) for each in ENVIRONMENT_MARKERS):
                return False
        return True


def is_same(path: str, other: str) -> bool:
    if os.path.basename(path) != os.path.basename(other):
        return False
    try:
        with open(path, "rb") as first, open(other, "rb") as second:
            return first.read() == second.read()
    except OSError:
        return False
