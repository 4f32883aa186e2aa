from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ReportsConfig(AppConfig):
    name = "reports"
    verbose_name = _("Reports")

    def ready(self) -> None:
        for module in ("listeners", "summaries.listeners", "writers.listeners"):
            import_module(f"{self.name}.{module}")
