"""Downloads, from a server on this computer."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.formats.inputs import refused, values, write
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.progress import watched_by
from ursprache.formats.loading import load_dataset
from ursprache.formats.sources.catalog import DATABASES
from ursprache.formats.sources.downloads import obtain

SOURCE = DATABASES["grambank"]
FILES = {
    "cldf/StructureDataset-metadata.json": '{"tables": [{"url": "values.csv", '
    '"dc:conformsTo": "#ValueTable", "tableSchema": {"columns": []}}]}',
    "cldf/values.csv": "ID,Language_ID,Parameter_ID,Value\n1,a,t,x\n2,b,t,y\n",
}


def archive(files=FILES):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.comment = SOURCE.commit.encode()
        for name, text in files.items():
            packed.writestr(zipfile.ZipInfo(f"repository/{name}"), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        if self.server.length:
            self.send_header("Content-Length", str(self.server.length))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.body, server.length = [], 200, archive(), None
        monkeypatch.setenv("URSPRACHE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_source_downloads_once_from_its_commit_with_progress(server):
    seen = []
    with watched_by(lambda *progress: seen.append(progress)):
        for _ in range(2):
            assert values(load_dataset(DataOptions(data="grambank"))) == {"a": "x", "b": "y"}
    assert server.asked == [f"/grambank/grambank/archive/{SOURCE.commit}.zip"]
    assert seen[0][1] < seen[0][2]
    assert seen[-1] == ("Downloading grambank-1.0.3", 1, 1)


def test_the_data_folder_is_looked_in_first(server, monkeypatch):
    obtain(SOURCE)
    write("mine/grambank-1.0.3/values.csv", "ID,Language_ID,Parameter_ID,Value\n1,c,t,z\n2,d,t,x\n")
    monkeypatch.setenv("URSPRACHE_DATA", "mine")
    assert values(load_dataset(DataOptions(data="grambank"))) == {"c": "z", "d": "x"}


@pytest.mark.parametrize(
    "fault",
    [
        {"body": archive()[:200], "length": len(archive())},
        {"body": archive()[:-70]},
        {"body": b"<html>Sign in to this network</html>"},
        {"body": archive({"README.md": "Moved."})},
        {"body": archive(dict(list(FILES.items())[:1]))},
        {"status": 404},
    ],
    ids=["cut", "cut without a length", "a page", "no dataset", "no table", "not found"],
)
def test_a_bad_download_is_never_kept_and_the_next_try_works(server, fault):
    vars(server).update(fault)
    with refused("Could not download grambank-1.0.3"):
        obtain(SOURCE)
    assert not list(Path("cache").iterdir())
    server.status, server.body, server.length = 200, archive(), None
    assert files_in(obtain(SOURCE)) == FILES


def test_no_damaged_byte_reaches_the_cache(server):
    whole, refusals = archive(), 0
    for position in range(0, len(whole), 2):
        server.body = whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :]
        try:
            assert files_in(obtain(SOURCE._replace(folder=f"copy{position}"))) == FILES
        except UrspracheError:
            refusals += 1
    assert refusals > len(whole) / 4


def test_only_the_dataset_is_unpacked(server, tmp_path):
    server.body = archive(FILES | {"raw/large.csv": "", "../../outside": "", "cldf/../../../outside": ""})
    obtain(SOURCE)
    assert set(files_in(tmp_path)) == {f"cache/{SOURCE.folder}/{name}" for name in FILES}


def test_offline_the_message_says_what_to_do(server):
    server.shutdown()
    server.server_close()
    with refused(f"Try again when online, or unpack https://.*{SOURCE.commit}.zip .* set URSPRACHE_DATA"):
        obtain(SOURCE)
