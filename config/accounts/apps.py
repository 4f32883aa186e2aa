from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "config.accounts"
    verbose_name = _("API access")

    def ready(self) -> None:
        from config.accounts import issuer

        issuer.check_settings()
