import shutil
from pathlib import Path

import boto3
from botocore.config import Config

from tests.services.service import Missing, Service

ACCESS_KEY, SECRET_KEY = "tests:owner", "not-a-secret"


class ObjectStore(Service):
    """OpenStack Swift, which Debian packages, speaking S3."""

    def __init__(self):
        if not Path("/usr/lib/python3/dist-packages/swift").is_dir():
            raise Missing("No S3 store is installed. On Debian: apt-get install python3-swift")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        shutil.copy(Path(__file__).with_name("swift_node.py"), self.folder)
        self.client = boto3.client(
            "s3",
            region_name="us-east-1",
            endpoint_url=self.url,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=Config(proxies={}),
        )

    def command(self):
        return ["/usr/bin/python3", "-I", "swift_node.py", str(self.port), ACCESS_KEY, SECRET_KEY]

    def bucket(self, name):
        """Create it, and give the settings that name it."""
        self.client.create_bucket(Bucket=name)
        keys = {"s3_access_key": ACCESS_KEY, "s3_secret_key": SECRET_KEY}
        return {"s3_url": self.url, "s3_bucket": name, **keys}

    def keys(self, bucket):
        return [
            entry["Key"] for entry in self.client.list_objects(Bucket=bucket).get("Contents", [])
        ]
