"""Where an operator sees why a task is slow or has failed."""

from django.contrib import admin

from tasks.admin.task import TaskAdmin
from tasks.models import Task

admin.site.enable_nav_sidebar = False  # timelines need the width; the header has shortcuts
admin.site.register(Task, TaskAdmin)
