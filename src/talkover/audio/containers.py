"""Headers whose length is missing or wrong, which libsndfile misreads or does not report."""

import io
import struct
from typing import Any, BinaryIO

_MAX_CHUNKS = 1000
_MAX_SIZE = 0xFFFFFFFF
# What a recorder writes when it cannot go back to fill the size in. Sox and arecord use the values near 2 GB.
_UNKNOWN_SIZES = (0, _MAX_SIZE, 0x7FFFFFFF, 0x80000000, 0x7FFFF000)
_END_TAG = 128
_MAX_OGG_PAGE = 65_307


class _Patched(io.RawIOBase):
    """A file, read with a few of its bytes replaced."""

    def __init__(self, file: BinaryIO, at: int, patch: bytes) -> None:
        self._file, self._patch = file, dict(enumerate(patch, at))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        start = self._file.tell()
        data = bytearray(self._file.read(len(buffer)))
        for at, byte in self._patch.items():
            if 0 <= at - start < len(data):
                data[at - start] = byte
        buffer[: len(data)] = data
        return len(data)


class PaddedLength(_Patched):
    """A file that reports 64 times its length, so that libsndfile decodes to its real end."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, 0, b"")
        self._claimed = 64 * file.seek(0, io.SEEK_END)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return (
            self._file.seek(self._claimed + offset)
            if whence == io.SEEK_END
            else self._file.seek(offset, whence)
        )

    def readinto(self, buffer: Any) -> int:
        if self._file.tell() != self._claimed - _END_TAG:
            return super().readinto(buffer)
        size = min(len(buffer), _END_TAG)  # the decoder looks for a tag here, and must find none
        buffer[:size] = bytes(size)
        self._file.seek(size, io.SEEK_CUR)
        return size


def inspect(file: BinaryIO) -> tuple[BinaryIO | io.RawIOBase, bool]:
    """The file as libsndfile should read it, and whether its end is missing."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(12)
    try:
        if head[:4] in (b"RIFF", b"RIFX", b"RF64") and head[8:] == b"WAVE":
            return _wav(file, head[:4], length)
        if head[:3] == b"ID3" or (head[:1] == b"\xff" and head[1:2] >= b"\xe0"):
            return _mp3(file, head), False
        return file, head[:4] == b"OggS" and not _ogg_ends(file, length)
    except struct.error:  # it ends within its header, which libsndfile will say
        return file, False
    finally:
        file.seek(0)


def _wav(file: BinaryIO, kind: bytes, length: int) -> tuple[BinaryIO | io.RawIOBase, bool]:
    order, long_size = ">" if kind == b"RIFX" else "<", None
    for _ in range(_MAX_CHUNKS):
        name, size = struct.unpack(f"{order}4sI", file.read(8))
        start = file.tell()
        if name == b"ds64":
            long_size = struct.unpack("<8xQ", file.read(16))[0]
        elif name == b"data":
            if long_size is not None or size not in _UNKNOWN_SIZES:
                return file, (long_size or size) > length - start
            patch = struct.pack(f"{order}I", min(length - start, _MAX_SIZE - 1))
            return _Patched(file, start - 4, patch), length - start > _MAX_SIZE
        file.seek(start + size + size % 2)
    return file, False


def _mp3(file: BinaryIO, head: bytes) -> BinaryIO | io.RawIOBase:
    """With no length in its header, libsndfile guesses one from the first frame, and reads no further."""
    tag = 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1])) if head[:3] == b"ID3" else 0
    file.seek(tag)
    first = file.read(2000)
    return file if b"Xing" in first or b"Info" in first or first[:4] == b"fLaC" else PaddedLength(file)


def _ogg_ends(file: BinaryIO, length: int) -> bool:
    """Whether the last page is whole, and marked as the last."""
    file.seek(max(0, length - _MAX_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) > 27 and bool(page[5] & 4) and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])
