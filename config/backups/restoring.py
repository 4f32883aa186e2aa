"""Brings a backup back. Nothing is replaced until all of it has been unpacked and checked."""

import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.management.base import CommandError
from django.db.migrations.loader import MigrationLoader

from config import home
from config.backups.saving import MARK, local_storage

# SQLite would apply a journal that was left behind to whichever database took the name.
_PARTS = [home.FILES, home.SECRET_KEY, *(home.DATABASE + end for end in ("", "-wal", "-shm"))]


def restore(backup: Path, *, replace: bool) -> Path | None:
    """Returns the folder that keeps the installation that was there, if there was one."""
    local_storage()
    folder = settings.SCANWRIGHT.home
    if not home.claim(folder):
        raise CommandError(
            f"Scanwright is running on {folder}. Stop it, or restore to another SCANWRIGHT_HOME."
        )
    occupied = home.has_database(folder) or any(folder.glob(f"{home.FILES}/[!.]*"))
    if occupied and not replace:
        raise CommandError(f"{folder} holds an installation. Add --replace to set it aside.")
    unpacked = folder / "restoring"
    shutil.rmtree(unpacked, ignore_errors=True)
    unpacked.mkdir(mode=0o700)
    try:
        _unpack(backup, unpacked)
        _check_version(unpacked / home.DATABASE)
        os.sync()
        earlier = Path(mkdtemp(prefix="before-restore-", dir=folder)) if occupied else None
        _move_parts(folder, earlier or Path(mkdtemp(dir=unpacked)))
        _move_parts(unpacked, folder)
    finally:
        shutil.rmtree(unpacked)
    return earlier


def _unpack(backup: Path, folder: Path) -> None:
    mask = os.umask(0o077)
    try:
        with ZipFile(backup) as archive:
            if archive.comment != MARK:
                raise BadZipFile("another program or version wrote it")
            archive.extractall(folder)  # it checks each file's CRC, and keeps inside the folder
    except (BadZipFile, EOFError, zlib.error) as error:
        raise CommandError(f"{backup} is not a whole Scanwright backup: {error}.") from error
    finally:
        os.umask(mask)


def _check_version(database: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        applied = set(connection.execute("SELECT app, name FROM django_migrations"))
    if applied - set(MigrationLoader(None).disk_migrations):
        raise CommandError("A newer Scanwright made this backup. Upgrade, and then restore it.")


def _move_parts(source: Path, target: Path) -> None:
    for name in _PARTS:
        if (source / name).exists():
            (source / name).replace(target / name)
