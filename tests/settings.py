"""The product's own settings, on a temporary home that nothing in the environment can reach."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("SCANWRIGHT_")]:
    del os.environ[name]
os.environ["SCANWRIGHT_HOME"] = tempfile.mkdtemp(prefix="scanwright-tests-")
os.environ["SCANWRIGHT_RETRY_DELAYS"] = "0.01,0.02,0.04"
atexit.register(shutil.rmtree, os.environ["SCANWRIGHT_HOME"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES, SCANWRIGHT  # noqa: E402

# A file, as in use: threads cannot share SQLite's in-memory database in WAL mode.
DATABASES["default"]["TEST"] = {"NAME": SCANWRIGHT.home / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
