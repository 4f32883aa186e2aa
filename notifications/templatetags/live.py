from django import template

from notifications import inbox
from notifications.middleware import CURSOR
from tasks import bus
from tasks.http import owner_of

register = template.Library()


@register.simple_tag(takes_context=True)
def log_cursor(context: template.RequestContext) -> str:
    noted = context.request.META.get(CURSOR)
    return str(bus.last_cursor(owner_of(context.request)) if noted is None else noted)


@register.simple_tag(takes_context=True)
def unread_count(context: template.RequestContext) -> int:
    return inbox.unread(owner_of(context.request))
