"""Fails when a message has changed. docs/using.md says how to update the Chinese catalogue."""

import ast
import gettext
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pytest
from django.core.management import call_command

from tasks.management.commands.makemessages import ERRORS
from tests.browser.papers import DAMAGED
from tests.browser.views.markup import text
from tests.server import ROOT

APPS = ("config", "tasks", "ocr", "reports", "notifications")
CATALOGUE = Path("config/locale/zh_Hans/LC_MESSAGES/django.po")


@pytest.fixture(autouse=True)
def gettext_tools(unavailable):
    if not shutil.which("xgettext"):
        unavailable("gettext is not installed")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def test_the_catalogue_translates_every_message_and_no_other(tmp_path, monkeypatch, settings):
    for app in APPS:
        shutil.copytree(
            ROOT / app, tmp_path / app, ignore=shutil.ignore_patterns("*.pyc", "static")
        )
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "config/locale"]
    call_command("makemessages", verbosity=0)
    for wanting in ("--untranslated", "--only-fuzzy"):
        assert output_of("msgattrib", wanting, CATALOGUE).decode() == ""
    assert output_of("msgcomm", "--unique", CATALOGUE, ROOT / CATALOGUE).decode() == ""


def test_the_compiled_catalogue_is_current_and_keeps_every_placeholder():
    def messages(compiled):
        return gettext.GNUTranslations(BytesIO(compiled))._catalog | {"": "any header"}

    current = output_of("msgfmt", "--check-format", "--output-file=-", ROOT / CATALOGUE)
    assert messages((ROOT / CATALOGUE).with_suffix(".mo").read_bytes()) == messages(current)


def test_every_error_has_a_sentence_that_can_be_extracted():
    for path in (path for app in APPS for path in (ROOT / app).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id=name)) if name in ERRORS:
                    assert isinstance(node.args[1], ast.Constant), f"{path}:{node.lineno}"
                case ast.ClassDef(bases=[ast.Name(id=base), *_]) if base in ERRORS:
                    assert node.name in ERRORS, f"{path}:{node.lineno}"


def test_a_stored_failure_is_told_in_each_readers_language(reader, owner):
    batch = reader.read({"bad.png": DAMAGED})
    assert "The file is damaged" in text(reader.open(f"/tasks/{batch}/"))
    assert "文件已损坏" in text(
        reader.post("/account/language/", language="zh-hans", next=reader.address)
    )
    for path in (f"/tasks/{batch}", "/events"):
        answer = owner.client.get(f"/api/v1{path}", headers={"Accept-Language": "zh-CN"})
        assert "文件已损坏" in str(answer.json())
