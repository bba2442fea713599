"""Folders and files at fsspec URLs such as `s3://`. The rest of talkover sees only local copies."""

import contextlib
import errno
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import platformdirs

from talkover.core.errors import InputError, missing_extra
from talkover.core.files import digest

PathName = str | PathLike[str]

# A Path keeps only one slash of the two. One letter is a Windows drive.
_URL = re.compile(r"([a-z][a-z0-9+]+):(/+)(.*)")
_PASSWORD = re.compile(r"(?<=://)([^/:@]*):[^/]*@")


def as_url(location: PathName) -> str | None:
    parts = _URL.fullmatch(os.fspath(location).replace("\\", "/"))
    if not parts:
        return None
    root = "/" if parts[1] == "file" else ""
    return f"{parts[1]}://{root}{parts[3].rstrip('/')}"


def shown(location: PathName) -> str:
    """For messages and results, so a URL loses its password."""
    return _PASSWORD.sub(r"\1@", url) if (url := as_url(location)) else os.fspath(location)


def absolute(location: PathName) -> str:
    """As another process or machine must be told it."""
    return as_url(location) or os.path.realpath(location)


class Stamp(NamedTuple):
    size: int
    version: int | str | None  # changes when the content does


@contextlib.contextmanager
def _remote(url: str) -> Iterator[tuple[Any, str]]:
    try:
        from fsspec.core import url_to_fs

        system, path = url_to_fs(url, use_listings_cache=False)
    except ImportError:
        raise missing_extra("cluster", f"{shown(url)}: reading or writing there") from None
    except ValueError:
        raise InputError(
            f"{shown(url)}: fsspec knows no such protocol. Write it like s3://bucket/folder."
        ) from None
    try:
        yield system, path.rstrip("/")
    except InputError:
        raise
    except Exception as error:  # each store's client has errors of its own
        cause = str(error).splitlines()[0][:200] if str(error) else ""
        raise OSError(errno.EIO, f"{type(error).__name__}: {cause}", shown(url)) from None


def _stamp(info: Mapping[str, Any]) -> Stamp:
    """`info` has the keys of whichever store fsspec asked."""
    keys = ("ETag", "etag", "generation", "mtime", "LastModified", "created")
    return Stamp(info["size"], next((str(info[key]) for key in keys if key in info), None))


def listing(url: str) -> dict[str, Stamp]:
    """The files under a URL by their relative names. A file itself has the empty name."""
    try:
        with _remote(url) as (system, root):
            found = system.find(root, detail=True)
    except OSError as error:
        raise InputError(
            f"{shown(url)}: cannot be read ({error.strerror}). Check the address and the keys."
        ) from None
    names = {
        path.removeprefix(root).strip("/"): info for path, info in found.items() if info["type"] == "file"
    }
    return {
        name: _stamp(info) for name, info in sorted(names.items()) if ".." not in PurePosixPath(name).parts
    }


def stamp(location: PathName) -> Stamp:
    if not (url := as_url(location)):
        status = Path(location).stat()
        return Stamp(status.st_size, status.st_mtime_ns)
    with _remote(url) as (system, path):
        return _stamp(system.info(path))


def _download(url: str, names: list[str], to: list[Path]) -> None:
    for path in to:
        path.parent.mkdir(parents=True, exist_ok=True)
    with _remote(url) as (system, root):
        for name, path in zip(names, to, strict=True):
            system.get_file(f"{root}/{name}" if name else root, str(path))


@contextlib.contextmanager
def local_file(location: PathName) -> Iterator[Path]:
    """A file to read now. A remote one is copied, and the copy removed afterwards."""
    if not (url := as_url(location)):
        yield Path(location)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, PurePosixPath(url).name)
        try:
            _download(url, [""], [copy])
        except OSError as error:
            raise InputError(f"{shown(url)}: cannot be read ({error.strerror}).") from None
        yield copy


def local_input(location: PathName) -> Path:
    """A file or folder to read throughout a run. A remote one is kept in the cache until it changes."""
    if not (url := as_url(location)):
        return Path(location)
    if not (files := listing(url)):
        raise InputError(f"{shown(url)}: there is nothing there. Check the address.")
    kept = platformdirs.user_cache_path("talkover") / "inputs" / digest([url, files])
    if not kept.is_dir():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as draft:
            copy = Path(draft, "copy")
            _download(url, list(files), [copy / PurePosixPath(url).name / name for name in files])
            with contextlib.suppress(OSError):  # another process was quicker
                copy.rename(kept)
    return kept / PurePosixPath(url).name


class Mirror:
    """An output folder. For a URL, `path` is a local copy; for a local folder, there is nothing to do.

    A file that matches `last` marks its own folder as whole: it is sent after the others, and without it
    they are not fetched. Files with a `deferred` suffix come as empty ones, until they are asked for.
    """

    def __init__(
        self, path: Path, url: str | None = None, last: str = "", deferred: tuple[str, ...] = ()
    ) -> None:
        self.path, self.url, self._last, self._deferred = path, url, PurePosixPath(last), deferred
        self._remote: dict[str, Stamp] = {}
        self._local: dict[Path, Stamp] = {}  # as last pulled or pushed

    def pull(self, under: Path | None = None, *, deferred: bool = False) -> None:
        if not self.url:
            return
        prefix = under.relative_to(self.path).as_posix() + "/" if under else ""
        files = {prefix + name: found for name, found in listing(f"{self.url}/{prefix}".rstrip("/")).items()}
        for name, found in files.items():
            path, marker = self.path / name, str(PurePosixPath(name).parent / self._last.name)
            half_sent = fnmatchcase(marker, str(self._last)) and marker not in files
            if not name or half_sent or (self._remote.get(name) == found and not deferred):
                continue
            if name.endswith(self._deferred) and not deferred:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            else:
                _download(self.url, [name], [path])
            self._remote[name], self._local[path] = found, stamp(path)

    def push(self, under: Path | None = None) -> None:
        if not self.url:
            return
        top = under or self.path
        files = [top] if top.is_file() else [p for p in top.rglob("*") if p.is_file() and p.name[0] != "."]
        with _remote(self.url) as (system, root):
            for path in sorted(files, key=lambda path: path.name == self._last.name):
                if self._local.get(path) != (now := stamp(path)):
                    target = f"{root}/{path.relative_to(self.path).as_posix()}"
                    if getattr(system, "local_file", False):  # object stores have no folders to make
                        system.makedirs(target.rpartition("/")[0], exist_ok=True)
                    system.put_file(str(path), target)
                    self._local[path] = now


@contextlib.contextmanager
def mirrored(location: PathName, *, pull: bool, last: str, deferred: tuple[str, ...]) -> Iterator[Mirror]:
    """What changed is sent at the end. Messages name the URL, and not its copy."""
    if not (url := as_url(location)):
        yield Mirror(Path(location))
        return
    with tempfile.TemporaryDirectory() as folder:
        mirror = Mirror(Path(folder, PurePosixPath(url).name), url, last, deferred)
        mirror.path.mkdir()
        try:
            if pull:
                mirror.pull()
            yield mirror
        except InputError as error:
            raise InputError(str(error).replace(str(mirror.path), shown(url))) from None
        mirror.push()
