"""The product's own settings, on a temporary home that nothing in the environment can reach.

With `TEST_DATABASE=postgres`, tests and the servers that they start use a throw-away PostgreSQL.
"""

import atexit
import os
import shutil
import tempfile

from tests.server import database_for

for name in [name for name in os.environ if name.startswith("SCANWRIGHT_")]:
    del os.environ[name]
os.environ["SCANWRIGHT_HOME"] = tempfile.mkdtemp(prefix="scanwright-tests-")
os.environ["SCANWRIGHT_DATABASE_URL"] = database_for(os.environ["SCANWRIGHT_HOME"])
os.environ["SCANWRIGHT_RETRY_DELAYS"] = "0.01,0.02,0.04"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
atexit.register(shutil.rmtree, os.environ["SCANWRIGHT_HOME"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES, SCANWRIGHT  # noqa: E402

if not SCANWRIGHT.database_url:
    # A file, as in use: threads cannot share SQLite's in-memory database in WAL mode.
    DATABASES["default"]["TEST"] = {"NAME": SCANWRIGHT.home / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
