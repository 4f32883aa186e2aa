from argparse import ArgumentParser
from typing import Any

from config import installation
from config.accounts.models import ApiToken
from config.management.base import InstalledCommand


class Command(InstalledCommand):
    help = "Print a new API token, creating the user if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="command line", help="what the token is for")

    def handle(self, *args: Any, **options: Any) -> None:
        _, secret = ApiToken.issue(installation.account(options["username"]).pk, options["name"])
        self.stdout.write(secret)
