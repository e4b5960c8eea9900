"""Every module here is a suite, found by its file name.

A suite has a one-line docstring, which --help shows, and run(bench: Bench), which prints its tables and
raises BenchError to fail. It may list Debian packages in NEEDS, and must cope if one could not be installed.
"""

import importlib
import pkgutil
from types import ModuleType


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")
