"""Finding named sources on disk, and downloading them once."""

import os
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO

from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress
from ursprache.formats.sources.catalog import Source
from ursprache.formats.text import DAMAGE

HOST = "https://github.com"
MAX_BYTES = 4 << 30


def find_folder(folder: str) -> Path | None:
    """Look for a source's folder under URSPRACHE_DATA, and then in the cache."""
    if (root := os.environ.get("URSPRACHE_DATA")) and (given := Path(root).expanduser() / folder).is_dir():
        return given
    cached = _cache() / folder
    return cached if cached.is_dir() else None


def obtain(source: Source) -> Path:
    """Return the folder of a source, which is downloaded first if it is not on disk.

    The download is a zip archive, whose checksums show any cut or damage. It enters the cache by one
    rename, after every file has been unpacked and checked.
    """
    if (found := find_folder(source.folder)) is not None:
        return found
    target = _cache() / source.folder
    target.parent.mkdir(parents=True, exist_ok=True)
    path = f"{source.repository}/archive/{source.commit}.zip"
    url = f"{os.environ.get('URSPRACHE_MIRROR', HOST).rstrip('/')}/{path}"
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        unpacked = Path(scratch) / "unpacked"
        try:
            with tempfile.TemporaryFile(dir=scratch) as archive:
                _download(url, archive, f"Downloading {source.folder}")
                _unpack(archive, unpacked)
        except DAMAGE as error:
            raise UrspracheError(
                f"Could not download {source.folder}: {error}. Try again when online, or unpack "
                f"{HOST}/{path} as {source.folder} and set URSPRACHE_DATA to the folder that holds it."
            ) from None
        try:
            unpacked.rename(target)
        except OSError:
            # Another run may have finished the same download first.
            if not target.is_dir():
                raise
    return target


def _cache() -> Path:
    if given := os.environ.get("URSPRACHE_CACHE"):
        return Path(given).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("ursprache")


def _download(url: str, file: IO[bytes], task: str) -> None:
    import requests

    try:
        with requests.get(url, stream=True, timeout=30) as response:
            if not response.ok:
                raise ConnectionError(f"the server answered {response.status_code}")
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_content(1 << 18):
                file.write(chunk)
                if file.tell() > MAX_BYTES:
                    raise ConnectionError("it is far larger than it should be")
                # GitHub does not always say how long an archive is.
                report_progress(task, file.tell(), max(total, file.tell() + (0 if total else 1 << 22)))
    except requests.RequestException:
        raise ConnectionError("the connection failed or was cut") from None
    report_progress(task, file.tell(), file.tell())


def _unpack(file: IO[bytes], folder: Path) -> None:
    """Take the licence and the files directly under ``cldf`` from a repository's archive."""
    (folder / "cldf").mkdir(parents=True)
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise zipfile.BadZipFile("it is far larger than it should be")
        # The archive's list of files has no checksum. Damage there would hide a file without a sign.
        if archive.testzip() or _stated_count(file, archive.comment) != min(len(archive.infolist()), 0xFFFF):
            raise zipfile.BadZipFile("the archive is damaged")
        for member in archive.infolist():
            parts = PurePosixPath(member.filename).parts[1:]
            if not member.is_dir() and (parts == ("LICENSE",) or parts[:-1] == ("cldf",)):
                member.filename = "/".join(parts)
                archive.extract(member, folder)
    if not any(folder.glob("cldf/*metadata.json")):
        raise zipfile.BadZipFile("the archive holds no CLDF dataset")


def _stated_count(file: IO[bytes], comment: bytes) -> int:
    """Read the number of files from the record that ends a zip archive, just before its comment."""
    file.seek(-12 - len(comment), os.SEEK_END)
    return int.from_bytes(file.read(2), "little")
