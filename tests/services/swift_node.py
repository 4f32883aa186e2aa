"""OpenStack Swift with its S3 interface, in one process. Debian's own Python runs this file."""

import logging
import sys
from pathlib import Path

import eventlet
from eventlet import wsgi
from swift.account import server as account
from swift.common import utils
from swift.common.http_protocol import SwiftHttpProtocol
from swift.common.middleware import listing_formats, slo, tempauth
from swift.common.middleware.s3api import s3api
from swift.common.ring import RingBuilder
from swift.container import server as container
from swift.obj import server as objects
from swift.proxy import server as proxy


class Cache(dict):
    """Swift's sign-in insists on memcached, and this is all that it asks of it."""

    def set(self, key, value, **options):
        self[key] = value

    def delete(self, key, **options):
        self.pop(key, None)

    def get(self, key, **options):
        return super().get(key)


def start_backend(name, module, options):
    listener = eventlet.listen(("127.0.0.1", 0))
    ring = RingBuilder(2, 1, 0)
    place = {"ip": "127.0.0.1", "port": listener.getsockname()[1], "device": "disk"}
    ring.add_dev({"id": 0, "region": 1, "zone": 1, "weight": 1, **place})
    ring.rebalance()
    ring.get_ring().save(f"{name}.ring.gz")
    eventlet.spawn(serve, listener, module.app_factory(options))


def serve(listener, application):
    wsgi.server(
        listener, application, protocol=SwiftHttpProtocol, capitalize_response_headers=False
    )


def main(port, user, key):
    utils.eventlet_monkey_patch()
    utils.ThreadSafeSysLogHandler = lambda *_, **__: logging.StreamHandler()  # not to syslog
    utils.HASH_PATH_SUFFIX = b"tests"
    Path("disk").mkdir(exist_ok=True)
    options = {"swift_dir": ".", "devices": ".", "mount_check": "no", "account_autocreate": "yes"}
    for name, module in {"account": account, "container": container, "object": objects}.items():
        start_backend(name, module, options)
    application = proxy.Application(options)
    options[f"user_{user.replace(':', '_')}"] = f"{key} .admin"
    for middleware in (slo, tempauth, s3api, listing_formats):
        application = middleware.filter_factory(options)(application)
    cache = Cache(started=True)  # Swift takes an empty one for none
    serve(
        eventlet.listen(("127.0.0.1", int(port))),
        lambda environ, respond: application(environ | {"swift.cache": cache}, respond),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
