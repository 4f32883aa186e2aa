"""The programs that Scanwright is compared with, each in an environment of its own."""

import subprocess
import sys
from pathlib import Path
from shutil import which

from benchmarks.frame.run import Unavailable

HOME = Path(__file__).parents[2] / ".peers"


def environment(name: str, *requirements: str) -> Path:
    """The Python of `.peers/NAME`, which is installed on first use."""
    python, receipt = HOME / name / "bin" / "python", HOME / name / "requirements.txt"
    wanted = "\n".join(requirements)
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {', '.join(requirements)} into {HOME / name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", HOME / name], check=True)
        install = [python, "-m", "pip", "install", "--quiet", *requirements]
        subprocess.run(install, check=True, stdout=sys.stderr)
        receipt.write_text(wanted)
    return python


def program(name: str) -> str:
    if not (path := which(name)):
        raise Unavailable(f"install {name}")
    return path
