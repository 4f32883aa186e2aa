from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class OcrConfig(AppConfig):
    name = "ocr"
    verbose_name = _("Reading")

    def ready(self) -> None:
        import_module("ocr.listeners")
