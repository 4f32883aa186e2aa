import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import tasks.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Ledger",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("cursor", models.PositiveBigIntegerField(default=0)),
                ("open_tasks", models.PositiveIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=300)),
                ("threads", tasks.fields.JsonText()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "error_code",
                    models.CharField(blank=True, max_length=64, verbose_name="error code"),
                ),
                ("failure", tasks.fields.JsonText(null=True)),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=32, verbose_name="kind")),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("quiet", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("processing", "Processing"),
                            ("retrying", "Retrying"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("partial", models.BooleanField(default=False, verbose_name="partial")),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=1)),
                ("step_count", models.PositiveIntegerField(default=0)),
                ("result", tasks.fields.JsonText(null=True, verbose_name="result")),
                (
                    "input_tokens",
                    models.PositiveBigIntegerField(default=0, verbose_name="input tokens"),
                ),
                (
                    "output_tokens",
                    models.PositiveBigIntegerField(default=0, verbose_name="output tokens"),
                ),
                ("input_task_id", models.UUIDField(null=True, verbose_name="input task")),
                ("idempotency_key", models.CharField(blank=True, max_length=255)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("sealed_secret", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("started_at", models.DateTimeField(null=True, verbose_name="started")),
                ("completed_at", models.DateTimeField(null=True, verbose_name="ended")),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "task",
                "verbose_name_plural": "tasks",
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "error_code",
                    models.CharField(blank=True, max_length=64, verbose_name="error code"),
                ),
                ("failure", tasks.fields.JsonText(null=True)),
                ("owner_id", models.IntegerField()),
                ("rank", models.PositiveIntegerField()),
                ("kind", models.CharField(max_length=64, verbose_name="kind")),
                ("arguments", tasks.fields.JsonText()),
                ("pool", models.CharField(max_length=16, verbose_name="pool")),
                ("time_limit", models.FloatField()),
                ("exclusive_key", models.CharField(blank=True, max_length=128)),
                ("key", models.CharField(blank=True, max_length=200)),
                ("position", models.PositiveIntegerField(default=0)),
                ("label", models.CharField(blank=True, max_length=200, verbose_name="label")),
                ("after", tasks.fields.JsonText(default=list)),
                ("before", tasks.fields.JsonText(default=list)),
                ("policy", models.CharField(blank=True, max_length=16)),
                ("awaited", models.PositiveIntegerField(default=0)),
                ("fallback", tasks.fields.JsonText(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("ready", "Queued"),
                            ("running", "Running"),
                            ("retrying", "Retrying"),
                            ("fanned_out", "Fanned out"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("output", tasks.fields.JsonText(null=True)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("crashes", models.PositiveIntegerField(default=0)),
                ("worker_id", models.UUIDField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("ready_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("waited", models.FloatField(default=0)),
                ("ran", models.FloatField(default=0)),
                ("history", tasks.fields.JsonText(default=list)),
                (
                    "join",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tasks.step",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "verbose_name": "step",
                "verbose_name_plural": "steps",
            },
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cursor", models.PositiveBigIntegerField()),
                ("name", models.CharField(max_length=32)),
                ("task_id", models.UUIDField(db_index=True)),
                ("kind", models.CharField(max_length=32)),
                ("content", tasks.fields.JsonText()),
                ("at", models.DateTimeField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(
                            ("name", "task.completed"),
                            ("name", "task.failed"),
                            ("name", "task.cancelled"),
                            _connector="OR",
                        ),
                        fields=["owner", "cursor"],
                        name="log_endings",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("owner", "cursor"), name="log_by_cursor")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["owner", "created_at"], name="task_by_owner"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["created_at", "id", "status", "kind", "partial"], name="task_by_time"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("input_task_id__isnull", False)),
                fields=["input_task_id"],
                name="task_by_input",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("owner", "idempotency_key"),
                name="one_task_per_idempotency_key",
            ),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(fields=["state", "pool", "owner_id", "rank"], name="step_queue"),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(fields=["task", "join", "key"], name="step_by_place"),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(
                condition=models.Q(("error_code", ""), _negated=True),
                fields=["error_code", "task"],
                name="step_by_error",
            ),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("state", "running"), models.Q(("exclusive_key", ""), _negated=True)
                ),
                fields=("owner_id", "exclusive_key"),
                name="one_running_step_per_exclusive_key",
            ),
        ),
    ]
