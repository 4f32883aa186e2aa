from functools import reduce
from operator import or_

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from reports.inspections.archive import Archive
from reports.inspections.models import Import, Record


@admin.register(Record)
class RecordAdmin(admin.ModelAdmin[Record]):
    """Records come and go with their import, so here they are only searched and read."""

    list_display = ["food", "producer", "date", "failed", "item", "result", "limit", "flags"]
    list_filter = ["failed", ("flags", admin.EmptyFieldListFilter)]
    search_fields = ["food", "category", "producer", "seller", "item", "number", "flags"]
    show_full_result_count = False
    fields = [
        *("owner", "rows", "number", "food", "category", "producer", "seller"),
        *("date", "typed_date", "failed", "item", "result", "limit", "unit", "remark", "flags"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Record]:
        imports = Import.objects.all()
        if not request.user.is_superuser:
            imports = imports.filter(owner=request.user.pk)
        owners = imports.values_list("owner", flat=True).distinct()
        visible = (Q(Archive.of(owner).counts(), owner=owner) for owner in owners)
        return Record.objects.filter(reduce(or_, visible, Q(pk__in=[])))

    @admin.display(description=_("rows"))
    def rows(self, record: Record) -> str:
        sources = Archive.of(record.owner_id).sources().filter(record=record)
        return ", ".join(map(str, sources.select_related("upload").order_by("pk")))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Record | None = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Record | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Record | None = None) -> bool:
        """Only along with their owner: the page that deletes a user asks this of each record."""
        page = request.resolver_match
        return request.user.is_superuser and not (page and "inspections" in (page.url_name or ""))
