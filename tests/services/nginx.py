import shutil
from pathlib import Path

from tests.services.service import Missing, Service

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx(Service):
    """The shipped configuration before a server. `changes` maps its lines to replacements."""

    def __init__(self, server, changes=None):
        self.program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
        if not self.program:
            raise Missing("nginx is not installed. On Debian: apt-get install nginx-light")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        site = SHIPPED.read_text()
        ports = {
            "listen 80;": f"listen 127.0.0.1:{self.port};",
            "server 127.0.0.1:8000;": f"server 127.0.0.1:{server.port};",
        }
        for line, replacement in (ports | (changes or {})).items():
            assert line in site
            site = site.replace(line, replacement)
        paths = "".join(f"{name}_temp_path {name};" for name in TEMPORARY)
        (self.folder / "nginx.conf").write_text(
            f"daemon off; pid pid; events {{}} http {{ access_log off; {paths}\n{site}}}"
        )

    def command(self):
        return [self.program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
