from typing import Any

from django.db import migrations

CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE ocr_search USING fts5"
        "(terms, detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\")"
    ],
    "postgresql": [
        "CREATE TABLE ocr_search (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)",
        "CREATE INDEX ocr_search_terms ON ocr_search USING gin (terms)",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    editor.execute("DROP TABLE ocr_search")


class Migration(migrations.Migration):
    dependencies = [("ocr", "0001_initial")]

    operations = [migrations.RunPython(create, drop)]
