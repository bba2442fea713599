"""The files that a user's own agent is made of. They are read, and never run."""

import ast
import functools
import inspect
import os
import sys
import sysconfig
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

_TALKOVER = Path(__file__).resolve().parents[1]  # an upgrade does not change the user's agent
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_INSTALLED = {"site-packages", "dist-packages"}


class _Import(NamedTuple):
    level: int  # the dots before a relative one
    parts: tuple[str, ...]


def defined_in(factory: Callable[..., Any]) -> list[Path]:
    """The file of a class or function. One that was typed at a prompt has none."""
    factory = inspect.unwrap(factory)
    if isinstance(factory, functools.partial):
        return defined_in(factory.func)
    if code := getattr(factory, "__code__", None):
        return [Path(code.co_filename)]
    own = factory if inspect.isclass(factory) else type(factory)
    module = sys.modules.get(own.__module__)
    if hasattr(module, own.__qualname__.partition(".")[0]) and (file := getattr(module, "__file__", None)):
        return [Path(file)]
    # Its module may be in no list, as when a script was run by its path. Its methods still know their file.
    return [path for method in filter(inspect.isfunction, vars(own).values()) for path in defined_in(method)]


def with_imports(files: Iterable[Path]) -> set[Path]:
    """Also the files that they import, at any depth, but for installed packages."""
    # Links are not followed, since it is by a link's own name that the file is known.
    waiting = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100
    folders = [*map(_import_root, waiting), *(Path(entry).absolute() for entry in sys.path)]
    roots = [folder for folder in dict.fromkeys(folders) if not _is_installed(folder.resolve())]
    found: dict[Path, Path] = {}
    for file in waiting:
        real = file.resolve()
        if real not in found and real.is_file() and not real.is_relative_to(_TALKOVER):
            found[real] = file
            waiting += _imported_by(file, roots)
    return set(found.values())


def name_in_checkout(file: Path) -> str:
    """Such as `bots/desk.py`, wherever the checkout is."""
    return file.relative_to(_import_root(file)).as_posix()


def _import_root(file: Path) -> Path:
    return next((folder for folder in file.parents if not (folder / "__init__.py").is_file()), file.parent)


def _is_installed(folder: Path) -> bool:
    return bool(_INSTALLED.intersection(folder.parts)) or folder.is_relative_to(_STANDARD_LIBRARY)


def _imported_by(file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    for level, parts in sorted(_imports(file.read_bytes())):
        folders = file.parents[level - 1 : level] if level else roots
        paths = (folder.joinpath(*parts) for folder in folders)
        modules = (module for path in paths for module in (path / "__init__.py", Path(f"{path}.py")))
        if module := next(filter(Path.is_file, modules), None):
            yield module


@functools.lru_cache(maxsize=1024)  # a tuning asks once for each setting
def _imports(source: bytes) -> set[_Import]:
    """Every module that an import may run: `from a.b import c` gives a, a.b and a.b.c."""
    try:
        with warnings.catch_warnings(action="ignore"):  # running the file will give them
            tree = ast.parse(source)
    except SyntaxError, ValueError:  # it is broken, or is for a newer Python than ours
        return set()
    found: set[_Import] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = (node.level, node.module) if isinstance(node, ast.ImportFrom) else (0, None)
            for alias in node.names:
                parts = tuple(f"{package or ''}.{alias.name}".strip(".*").split("."))
                shortest = 0 if level else 1  # `from . import x` may take x from the package's own file
                found.update(_Import(level, parts[:n]) for n in range(shortest, len(parts) + 1))
    return found
