"""Keeping a search's finished fits, under names that change whenever a result could."""

import dis
import json
import sys
import warnings
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

from joblib.hashing import NumpyHasher

Fit = dict[str, float]
LIBRARIES = {"fraudbook", "sklearn", "xgboost", *sys.stdlib_module_names}
CACHED_FUNCTION = type(cache(len))


class Checkpoint:
    """The finished `fits` by name, each also kept as a file if there is a `folder`."""

    def __init__(self, folder: str | Path | None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser()
        self.fits: dict[str, Fit] = {}
        self._this_run = uuid4().hex
        if self.folder is not None:
            self.folder.mkdir(parents=True, exist_ok=True)
            for file in self.folder.glob("*.fit"):
                with suppress(ValueError):  # a file cut short by a kill costs one more fit
                    self.fits[file.stem] = json.loads(file.read_bytes())

    def add(self, name: str, fit: Fit) -> None:
        """Keep a finished fit."""
        self.fits[name] = fit
        if self.folder is not None:
            (self.folder / f"{name}.fit").write_text(json.dumps(fit), encoding="utf-8")

    def key_for(self, item: Any) -> str:
        """Return `joblib.hash(item)`, unless it holds the user's own code, which then counts."""
        hasher = _CodeHasher()
        key = hasher.hash(item)
        if hasher.unreadable and self.folder is not None:
            warnings.warn(
                f"Your code uses a {type(hasher.unreadable[0]).__name__} object, whose changes "
                "cannot be seen, so a later search will repeat these fits.",
                stacklevel=3,
            )
        return key + self._this_run if hasher.unreadable else key


class _CodeHasher(NumpyHasher):
    """Pickle knows a function or class by its name alone, which an edit does not change."""

    def __init__(self) -> None:
        super().__init__()
        self.described: list[Any] = []
        self.unreadable: list[Any] = []

    def save(self, item: Any) -> None:
        try:
            super().save(self._stand_in(item))
        except Exception:  # an object may refuse to be pickled with an error of any kind
            self.unreadable.append(item)
            super().save(id(item))

    def _stand_in(self, item: Any) -> Any:
        if _is_own_code(item):
            if item in self.described:  # code can refer to itself
                return f"code {self.described.index(item)}"
            self.described.append(item)
            return _describe(item)
        if isinstance(item, CodeType):  # without its file and lines, which change with the cell
            arguments = item.co_varnames, item.co_argcount, item.co_flags
            return item.co_code, item.co_exceptiontable, item.co_consts, item.co_names, arguments
        if isinstance(item, frozenset) and self.described:
            return set(item)  # which joblib sorts, so that every process agrees
        return item.__name__ if isinstance(item, ModuleType) else item


def _is_own_code(item: Any) -> bool:
    if isinstance(item, ModuleType):
        return not _is_library(item.__name__)
    if isinstance(item, FunctionType | type):  # a lambda or local function has no lasting name
        return "<" in item.__qualname__ or not _is_library(str(item.__module__))
    if isinstance(item, CACHED_FUNCTION):
        return _is_own_code(item.__wrapped__)
    return isinstance(item, property | cached_property | staticmethod | classmethod)


def _is_library(module: str) -> bool:
    folders = Path(getattr(sys.modules.get(module), "__file__", None) or "").parts
    installed = module != "__main__" and not {"site-packages", "dist-packages"}.isdisjoint(folders)
    return installed or module.partition(".")[0] in LIBRARIES


def _describe(item: Any) -> Any:
    """Return what decides the behaviour of a function, class, module or decorated function."""
    if isinstance(item, FunctionType):
        cells = [cell.cell_contents for cell in item.__closure__ or ()]
        defaults = item.__defaults__, item.__kwdefaults__
        return item.__code__, defaults, cells, vars(item), _globals_used(item.__code__, item)
    if isinstance(item, type | ModuleType):
        members = {name: value for name, value in vars(item).items() if _matters(name, value)}
        return item.__name__, getattr(item, "__bases__", ()), members
    parts = [getattr(item, name, None) for name in ("__wrapped__", "func", "fget", "fset")]
    return type(item), parts


def _matters(name: str, member: Any) -> bool:
    """Tell members from the notes that Python keeps on a class, such as its line number."""
    if name.startswith(("_abc_", "__annotate")):
        return False
    return not name.startswith("__") or isinstance(member, FunctionType)


def _globals_used(code: CodeType, function: FunctionType) -> dict[str, Any]:
    used, module = {}, ""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
            used[step.argval] = function.__globals__[step.argval]
        elif step.opname == "IMPORT_NAME":
            module = step.argval
            used[f"import {module}"] = _imported(module, function)
        elif step.opname == "IMPORT_FROM":
            used[f"import {module}.{step.argval}"] = _imported(f"{module}.{step.argval}", function)
        elif isinstance(step.argval, CodeType):
            used |= _globals_used(step.argval, function)
    return used


def _imported(name: str, function: FunctionType) -> list[ModuleType]:
    """Return what an import inside `function` can mean, be it absolute or relative."""
    modules = []
    for spelling in (name, f".{name}"):
        with suppress(ImportError, TypeError, ValueError):
            modules.append(import_module(spelling, function.__globals__.get("__package__")))
    return modules
