"""Finding named sources on disk, and downloading them once."""

import json
import os
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.progress import report_progress
from ursprache.formats.sources.catalog import PHLOREST, PHYLOGENIES, Source

HOST = "https://github.com"
MAX_BYTES = 4 << 30


def find_folder(folder: str) -> Path | None:
    """Look for a source's folder under URSPRACHE_DATA, and then in the cache.

    Phylogenies may be spread over several folders whose names begin with ``phlorest``.
    """
    places = [_cache() / folder]
    if given := os.environ.get("URSPRACHE_DATA"):
        root, (collection, _, name) = Path(given).expanduser(), folder.partition("/")
        collections = sorted(root.glob(f"{collection}*")) if name else [root / folder]
        places = [*(place / name for place in collections), *places]
    return next((place for place in places if place.is_dir()), None)


def obtain_phylogeny(name: str) -> Path:
    """Return the folder of a Phlorest dataset that is on disk or in the catalogue."""
    name = name.strip()
    if name and (on_disk := find_folder(f"phlorest/{name}")):
        return on_disk
    if source := PHYLOGENIES.get(PHLOREST + name.lower()):
        return obtain(source)
    hint = suggest(name, (known.removeprefix(PHLOREST) for known in PHYLOGENIES))
    raise UrspracheError(
        f"Unknown Phlorest dataset {name!r}.{hint} `ursprache data` lists the names. Any other Phlorest "
        "dataset works too: download it, and give its folder to --trees."
    )


def obtain(source: Source) -> Path:
    """Return the folder of a source, which is downloaded first if it is not on disk.

    GitHub's archives have no stable checksum, so the files inside are checked. They enter the cache by one
    rename, after all have passed.
    """
    if (on_disk := find_folder(source.folder)) is not None:
        return on_disk
    target = _cache() / source.folder
    target.parent.mkdir(parents=True, exist_ok=True)
    path = f"{source.repository}/archive/{source.commit}.zip"
    url = f"{os.environ.get('URSPRACHE_MIRROR', HOST).rstrip('/')}/{path}"
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        unpacked = Path(scratch) / "unpacked"
        try:
            _unpack(_download(url, Path(scratch) / "archive.zip", f"Downloading {source.folder}"), unpacked)
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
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


@dataclass
class _Progress:
    """What pooch takes for a progress bar. ``total`` is 0 if the server does not say how long the file is."""

    task: str
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if self.done > MAX_BYTES:
            raise ConnectionError("it is far larger than it should be")
        report_progress(self.task, self.done, max(self.total or self.done + (1 << 22), self.done + 1))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        report_progress(self.task, 1, 1)


def _download(url: str, path: Path, task: str) -> Path:
    import pooch
    import requests

    try:
        pooch.HTTPDownloader(progressbar=_Progress(task), chunk_size=1 << 18, timeout=30)(url, path, None)
    except requests.RequestException as error:
        if error.response is not None:
            raise ConnectionError(f"the server answered {error.response.status_code}") from None
        raise ConnectionError("the connection failed or was cut") from None
    return path


def _unpack(path: Path, folder: Path) -> None:
    """Take the licence and the files directly under ``cldf`` from a repository's archive, and check them."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError("it is far larger than it should be")
        if damaged := archive.testzip():
            raise ValueError(f"{damaged} is damaged")
        for member in archive.infolist():
            parts = PurePosixPath(member.filename).parts[1:]
            if not member.is_dir() and (parts == ("LICENSE",) or parts[:-1] == ("cldf",)):
                member.filename = "/".join(parts)
                archive.extract(member, folder)
    descriptions = list(folder.glob("cldf/*metadata.json"))
    if not descriptions:
        raise ValueError("the archive holds no CLDF dataset")
    # The archive's list of files has no checksum, so damage there could hide a table.
    present = {file.name.removesuffix(".zip") for file in folder.glob("cldf/*")}
    for description in descriptions:
        for table in json.loads(description.read_bytes()).get("tables", ()):
            if "dc:conformsTo" in table and table["url"] not in present:
                raise ValueError(f"the archive lacks {table['url']}")
