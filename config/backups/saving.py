"""Writes a backup beside a running server, whose work it never holds up."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management.base import CommandError

from config import home
from config.storage import DurableStorage, written_whole

MARK = b"Scanwright backup, format 1"  # the ZIP file's comment


def local_storage() -> DurableStorage:
    if settings.SCANWRIGHT.database_url or not isinstance(default_storage, DurableStorage):
        raise CommandError(
            "This command is for SQLite and local files. On PostgreSQL or S3, use pg_dump and "
            "the store's own tools, as docs/backup.md describes."
        )
    return default_storage


def save(target: Path) -> int:
    """Returns how many stored files it holds.

    A file is stored before its row commits, and deleted after its row is. So with deletions held
    from before the database's snapshot, every file that the snapshot names is still to be had.
    """
    folder, storage = settings.SCANWRIGHT.home, local_storage()
    if not home.has_database(folder):
        raise CommandError(f"There is no installation in {folder}. Check SCANWRIGHT_HOME.")
    if target.exists():
        raise CommandError(f"{target} exists already. Choose another name.")
    if not target.parent.is_dir() or target.resolve().is_relative_to(folder.resolve() / home.FILES):
        raise CommandError(f"{target.parent} is not a folder that a backup can go in.")
    with (
        storage.holding(),
        written_whole(target, target.parent) as file,
        ZipFile(file, "w", strict_timestamps=False) as archive,
    ):
        archive.comment = MARK
        _add_database(archive, folder)
        archive.writestr(home.SECRET_KEY, settings.SECRET_KEY)
        return _add_files(archive, storage)


def _add_database(archive: ZipFile, folder: Path) -> None:
    with NamedTemporaryFile(dir=folder / home.UPLOADS) as snapshot:
        with (
            closing(sqlite3.connect(folder / home.DATABASE, timeout=60)) as live,
            closing(sqlite3.connect(snapshot.name)) as copy,
        ):
            live.backup(copy)  # in one read transaction, which in WAL mode blocks no writer
        archive.write(snapshot.name, home.DATABASE, ZIP_DEFLATED, compresslevel=1)


def _add_files(archive: ZipFile, storage: DurableStorage) -> int:
    """Uncompressed, since scans are compressed already."""
    count = 0
    for name, content in storage.everything():
        entry = ZipInfo(f"{home.FILES}/{name}", time.localtime()[:6])
        with archive.open(entry, "w", force_zip64=True) as stored:
            shutil.copyfileobj(content, stored)
        count += 1
    return count
