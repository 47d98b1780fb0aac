"""Paths and uploads, packed or not, as bytes."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from mlc_core.data import limits
from mlc_core.data.reading import Question
from mlc_core.data.vocabulary import named_for
from mlc_core.data.wording import listed
from mlc_core.errors import WorkbenchError

_BLOCK = 1 << 20
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
DAMAGE = OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.|readme|licen[cs]e)|/$", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes. Its name is only shown, never opened."""

    name: str
    data: bytes = field(repr=False)


Source = Path | str | Upload


@dataclass(frozen=True)
class File:
    """One unpacked file. `neighbours` are the XML files that lie beside it."""

    name: str
    open: Callable[[], Any]
    size: int
    limit: int = limits.MAX_FILE_BYTES
    packed: bool = False
    neighbours: Callable[[], list[File]] = list
    member: str | None = None
    members: tuple[str, ...] = ()

    @property
    def suffix(self) -> str:
        name = re.sub(r"\.(gz|gzip|bz2|xz|zip)$", "", self.name.lower())
        return PurePosixPath(name).suffix

    def blocks(self, size: int = _BLOCK) -> Iterator[bytes]:
        total = 0
        try:
            with self.open() as stream:
                while block := stream.read(size):
                    total += len(block)
                    if self.packed and total > self.limit:
                        raise self.too_large()
                    yield block
        except WorkbenchError:
            raise
        except DAMAGE as error:
            raise self.damaged() from error

    def line_parts(self, size: int) -> Iterator[tuple[int, bytes]]:
        """Whole lines, about `size` bytes at a time, with their place. Not for a packed file."""
        try:
            with self.open() as stream:
                place = 0
                while True:
                    # Finding the line's end first spares a copy of each part.
                    stream.seek(place + size)
                    length = size + len(stream.readline())
                    stream.seek(place)
                    if not (part := stream.read(length)):
                        return
                    yield place, part
                    place += len(part)
        except OSError as error:
            raise self.damaged() from error

    def damaged(self) -> WorkbenchError:
        cause = "is damaged, cut short or locked" if self.packed else "cannot be opened"
        return WorkbenchError(f"{self.name} {cause}, so save or copy it again.")

    def holding(self, data: bytes) -> File:
        return replace(self, open=partial(io.BytesIO, data), size=len(data), packed=False)

    def too_large(self) -> WorkbenchError:
        verb, remedy = ("unpacks to", "unpack it yourself or ") if self.packed else ("is", "")
        return WorkbenchError(
            f"{self.name} {verb} more than the limit of {self.limit // limits.MEGABYTE:,} MB, "
            f"so {remedy}use a part of it."
        )

    @cached_property
    def head(self) -> bytes:
        return next(self.blocks(1 << 12), b"")

    def read(self) -> bytes:
        if not self.packed:
            if self.size > self.limit:
                raise self.too_large()
            return b"".join(self.blocks(self.size + _BLOCK))
        kept = list(islice(blocks := self.blocks(), limits.ALWAYS_UNPACKED // _BLOCK))
        # The rest is measured before it is kept, so that a bomb is refused in little memory.
        return b"".join(self.blocks() if sum(map(len, blocks)) else kept)


def is_same_file(first: Source, second: Source) -> bool:
    if isinstance(first, Upload) and isinstance(second, Upload):
        return first.data == second.data
    if isinstance(first, Upload) or isinstance(second, Upload):
        return False
    return Path(first).resolve() == Path(second).resolve()


def open_source(
    source: Source, member: str | None = None, prefer: str = "train", taken: str | None = None
) -> File:
    """The file itself or the one inside it; of several, `member` or the one named `prefer`.

    taken: a member that was read for another purpose.
    """
    file = _uploaded(source) if isinstance(source, Upload) else _on_disk(Path(source))
    limit = limits.unpacked_limit(file.size)
    for _ in range(3):
        unpack = next(
            (how for magic, how in _UNPACKERS.items() if re.match(magic, file.head)), None
        )
        if unpack:
            file = replace(file, open=partial(_through, unpack, file), limit=limit, packed=True)
        elif file.head.startswith(b"PK") and file.head[2:4] in (b"\3\4", b"\5\6"):
            inside = archive_files(file, limit)
            if "[Content_Types].xml" in inside or "content.xml" in inside:
                break
            file = _member(file, inside, member, prefer, taken)
        else:
            break
    return file


def archive_files(file: File, limit: int) -> dict[str, File]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.read()))
    except WorkbenchError:
        raise
    except DAMAGE as error:
        raise WorkbenchError(f"{file.name} is damaged or cut short, so save it again.") from error
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > limit:
        raise replace(file, limit=limit, packed=True).too_large()
    return {
        entry.filename: File(file.name, partial(archive.open, entry), file.size, limit, True)
        for entry in entries
    }


def _through(unpack: Callable[..., Any], file: File) -> Any:
    return unpack(io.BytesIO(file.read()))


def _uploaded(upload: Upload) -> File:
    return File(upload.name, partial(io.BytesIO, upload.data), len(upload.data))


def _on_disk(path: Path) -> File:
    if not path.is_file():
        cause = "is a folder, so name a file in it" if path.is_dir() else "does not exist"
        raise WorkbenchError(f"{path} {cause}.")

    def neighbours() -> list[File]:
        return [
            _on_disk(xml) for xml in sorted(path.parent.glob("*.[xX][mM][lL]")) if xml.is_file()
        ]

    return File(path.name, partial(path.open, "rb"), path.stat().st_size, neighbours=neighbours)


def _member(
    archive: File, inside: dict[str, File], member: str | None, prefer: str, taken: str | None
) -> File:
    inside = {
        name: replace(file, name=PurePosixPath(name).name)
        for name, file in inside.items()
        if not _CLUTTER.search(name)
    }
    xml = [file for file in inside.values() if file.suffix == ".xml"]
    names = [name for name, file in inside.items() if file.suffix != ".xml"] or list(inside)
    if not names:
        raise WorkbenchError(f"{archive.name} is an empty archive, so choose another file.")
    if member:
        likely = [name for name in names if name == member]
    else:
        ranks = {name: (name != taken, named_for(name, prefer)) for name in names}
        best = max(ranks.values())
        likely = [name for name in names if ranks[name] == best]
    if len(likely) != 1:
        if prefer != "train" and not member:
            # Beside a training file, the option is that file's.
            raise WorkbenchError(
                f"{archive.name} holds {listed(names)}, so unpack it and give one of them."
            )
        raise Question(
            f"{archive.name} holds {listed(names)}, so choose one with {{option}}.",
            "archive_member",
            archive_members=tuple(names),
        )
    return replace(
        inside[likely[0]], neighbours=lambda: xml, member=likely[0], members=tuple(names)
    )
