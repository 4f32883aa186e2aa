"""The `scanwright` command. Each subcommand is a management command, loaded only when it runs."""

import os
import sys

COMMANDS = {
    "serve": "run the server and its workers",
    "worker": "run workers alone, for several machines",
    "ocr": "read files, folders or URLs",
    "summarize": "summarise a document",
    "report": "write a report from a JSON file",
    "import": "import inspection sheets",
    "user": "create a user, or reset a password",
    "token": "print a new API token",
    "backup": "save the installation to one file, while it runs",
    "restore": "bring a backup back",
    "move": "move a SQLite installation to PostgreSQL and S3",
    "doctor": "check the installation, and say how to mend it",
}

USAGE = """usage: scanwright COMMAND [OPTIONS]

Reads batches of scanned documents, and writes summaries and reports from them.

{commands}

`scanwright COMMAND --help` describes one. Django's own commands work too."""


def main() -> None:
    command = sys.argv[1] if sys.argv[1:] else "--help"
    if command in ("-h", "--help"):
        print(USAGE.format(commands="\n".join(f"  {n:<11}{what}" for n, what in COMMANDS.items())))
    elif command == "--version":
        from importlib.metadata import version

        print(version("scanwright"))
    else:
        manage()


def manage() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"scanwright: {error}")
    except OSError as error:
        sys.exit(f"scanwright: {error}. Set SCANWRIGHT_HOME to a folder that you may write to.")
    execute_from_command_line()
