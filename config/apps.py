from django.apps import AppConfig


class ScanwrightConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from config import housekeeping  # noqa: F401
