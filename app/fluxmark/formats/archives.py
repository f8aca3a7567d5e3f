"""Zip files and client-given names, kept inside the folder they are meant for."""

import re
import shutil
import stat
import unicodedata
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import quoted, reading
from fluxmark.formats.folders import is_hidden

LONGEST_NAME_BYTES = 255  # of one part, on every common file system
DEEPEST_PATH = 32
ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800
ZARR_METADATA = (".zgroup", ".zarray", ".zattrs", ".zmetadata")
# zipfile bounds what it inflates at once for these two only, not for bzip2 or LZMA.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def safe_relative(name: str) -> PurePosixPath:
    """`name` as a path that cannot leave the folder it is joined to."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or any(re.match(r"\.\. *$|[A-Za-z]:", part) for part in path.parts):
        raise BadInput(f"The name {quoted(name)} points outside its folder.")
    if (
        not 0 < len(path.parts) <= DEEPEST_PATH
        or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
        or any(len(part.encode()) > LONGEST_NAME_BYTES for part in path.parts)
    ):
        raise BadInput(f"The name {quoted(name)} is empty, too long or has control characters.")
    return path


def checked_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The plain files of an archive. zipfile never inflates one past its declared size."""
    members = archive.infolist()
    limits.FILES.check(len(members))
    unpacked = sum(member.file_size for member in members)
    limits.UNPACKED_BYTES.check(unpacked)
    if unpacked > limits.PACKING_RATIO_FROM_BYTES:
        limits.PACKING_RATIO.check(unpacked / max(1, sum(item.compress_size for item in members)))
    for member in members:
        name = quoted(member.filename)
        if stat.S_ISLNK(member.external_attr >> 16):
            raise BadInput(f"{name} is a link. Pack the file itself.")
        if member.flag_bits & ENCRYPTED_FLAG:
            raise BadInput(f"{name} needs a password. Pack it without one.")
        if member.compress_type not in BOUNDED_METHODS:
            raise BadInput(f"{name} has an unusual compression. Pack it as an ordinary zip.")
    return [member for member in members if not member.is_dir()]


def _name_of(member: zipfile.ZipInfo) -> str:
    """A zip need not say how its names are spelt: Unix writes UTF-8, and Chinese Windows GBK."""
    if member.flag_bits & UTF8_FLAG:
        return member.filename
    stored = member.filename.encode("cp437", "replace")
    # Western letters with accents can pass for GBK too, but they lie below these bytes.
    for encoding in (
        ("utf-8", "gbk") if re.search(rb"[\xb0-\xfe][\xa1-\xfe]", stored) else ("utf-8",)
    ):
        with suppress(UnicodeDecodeError):
            return stored.decode(encoding)
    return member.filename


def unpack(zip_path: Path, folder: Path) -> list[Path]:
    """Unpack all visible files into `folder`, or none. Nothing there is overwritten."""
    with reading(zip_path):
        return extract(zip_path, folder)


def extract(zip_path: Path, folder: Path) -> list[Path]:
    """`unpack`, for a caller whose errors already name the archive."""
    written: list[Path] = []
    with zipfile.ZipFile(zip_path) as archive:
        members = [(safe_relative(_name_of(item)), item) for item in checked_members(archive)]
        try:
            for name, member in members:
                if any(is_hidden(part) and part not in ZARR_METADATA for part in name.parts):
                    continue
                target = folder / name
                if target.exists() or not target.resolve().is_relative_to(folder.resolve()):
                    raise BadInput(f"{quoted(name)} would replace another file.")
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("xb") as copy:
                    written.append(target)
                    shutil.copyfileobj(source, copy)
        except BaseException:
            for target in written:
                target.unlink()
            raise
    return written
