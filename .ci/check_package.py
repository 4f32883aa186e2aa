"""Installs the package, without extras, in a new environment elsewhere, and uses it there."""

import argparse
import json
import os
import re
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("config", "tasks", "ocr", "reports", "notifications")
PATIENCE = 300  # seconds
# Weak copyleft binds only changes to the library itself, so it suits an Apache-licensed program.
SUITABLE = re.compile(
    r"\b(MIT|0?BSD|Apache|ISC|PSF|Python Software Foundation|ZPL|Zope|OFL|Open Font|Unlicense"
    r"|MPL|Mozilla|LGPL|Lesser)"
)
UNSUITABLE = re.compile(r"\b(A?GPL|SSPL|BUSL|Proprietary)")


def run(*command: object, **options: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"The package is faulty: {fault}")


def install(folder: Path, python: str, from_git: bool, pinned: bool) -> str:
    source = f"git+{ROOT.as_uri()}"
    if not from_git:  # by way of the source archive, so that is checked too
        run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT)
        [source] = (wheel.as_uri() for wheel in folder.glob("*.whl"))
    run(python, "-m", "venv", "--upgrade-deps", folder / "venv")  # an old pip hides licences
    pins = ["--constraint", ROOT / "constraints.txt"] * pinned
    run(folder / "venv/bin/pip", "install", "--quiet", "--no-compile", *pins, source)
    return source


def check_files(installed: Path) -> None:
    tracked = run("git", "ls-files", *PACKAGES, cwd=ROOT).splitlines()
    missing = [name for name in tracked if not (installed / name).exists()]
    require(not missing, f"it lacks {missing}")


def check_licences(source: str, pip: Path) -> None:
    """Of what is installed, and of what the extras would add."""
    extras = f"scanwright[cluster,local,s3] @ {source}"
    added = json.loads(run(pip, "install", "--quiet", "--dry-run", "--report", "-", extras))
    for package in json.loads(run(pip, "inspect"))["installed"] + added["install"]:
        about = package["metadata"]
        classifiers = [line for line in about.get("classifier", []) if line.startswith("License")]
        stated = about.get("license_expression") or " ".join(classifiers)
        stated = stated or about.get("license", "")[:200]
        suits = SUITABLE.search(stated) and not UNSUITABLE.search(stated)
        require(suits, f"check the licence of {about['name']}: {stated!r}")


def check_server(scanwright: Path) -> None:
    command = [scanwright, "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        watchdog = threading.Timer(PATIENCE, server.kill)
        watchdog.start()
        try:
            printed = ""
            while "The samples " not in printed and (line := server.stdout.readline()):
                printed += line
            require("The samples are done" in printed, f"the demo printed:\n{printed}")
            check_pages(re.search(r"Open (\S+)/", printed)[1])
            libraries = Path(f"/proc/{server.pid}/maps").read_text()
            require("libGL.so" not in libraries, "it needs libGL, which servers do not have")
        finally:
            watchdog.cancel()
            server.kill()


def check_pages(url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.addheaders = [("Accept-Language", "zh-hans")]
    page = direct.open(f"{url}/login/").read().decode()
    require("登录" in page, "the sign-in page is not translated")
    paths = re.findall(r'"(/static/[^"]+)"', page)
    require(paths and all(direct.open(url + path).read() for path in paths), "no static files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit, not a wheel")
    parser.add_argument("--newest", action="store_true", help="ignore constraints.txt")
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        os.chdir(folder := Path(name))
        for variable in [v for v in os.environ if v.startswith(("SCANWRIGHT_", "PYTHONPATH"))]:
            del os.environ[variable]
        os.environ |= {"SCANWRIGHT_HOME": f"{name}/home", "SCANWRIGHT_CACHE": f"{name}/cache"}
        source = install(folder, options.python, options.git, pinned=not options.newest)
        [installed] = folder.glob("venv/lib/*/site-packages")
        check_files(installed)
        check_licences(source, folder / "venv/bin/pip")
        scanwright = folder / "venv/bin/scanwright"
        check_server(scanwright)
        text = run(scanwright, "ocr", installed / "config/demo/samples/receipt.png", "--user", "x")
        require("TOTAL" in text.upper(), f"`scanwright ocr` printed:\n{text}")
    print("The package installs and works.")


if __name__ == "__main__":
    main()
