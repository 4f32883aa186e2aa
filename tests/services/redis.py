import shutil
import subprocess

from tests.services.service import Missing, Service


class Redis(Service):
    """It saves nothing, so it starts again empty."""

    def __init__(self):
        if not shutil.which("redis-server"):
            raise Missing("Redis is not installed. On Debian: apt-get install redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class TlsRedis(Redis):
    """It speaks only TLS, with a certificate that it has signed itself."""

    def __init__(self):
        super().__init__()
        self.url, self.certificate = f"rediss://127.0.0.1:{self.port}/0", self.folder / "cert.pem"
        make = (
            "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem "
            "-subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run(make.split(), cwd=self.folder, check=True, capture_output=True, **self.user)

    def command(self):
        tls = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
        return [*super().command(), "--port", "0", "--tls-port", str(self.port), *tls.split()]
