from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ocr", "0001_initial")]

    operations = [
        migrations.RunSQL(
            "CREATE VIRTUAL TABLE ocr_search USING fts5"
            "(terms, detail=none, columnsize=0, tokenize=\"ascii tokenchars '_'\")",
            "DROP TABLE ocr_search",
        )
    ]
