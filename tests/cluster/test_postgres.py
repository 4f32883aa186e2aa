from tests.server import Server


def test_a_database_that_is_not_in_utf8_is_refused(postgres, tmp_path):
    with postgres.connect() as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    result = Server(tmp_path, database_url=postgres.url("latin")).run("worker", check=False)
    assert result.returncode == 1
    assert "ENCODING 'UTF8'" in result.stderr


def test_options_in_the_url_add_to_the_needed_ones(postgres, tmp_path):
    url = postgres.database(tmp_path) + "?application_name=mine&options=-c%20work_mem%3D7MB"
    names = ("work_mem", "idle_in_transaction_session_timeout", "application_name")
    ask = "from django.db import connection as c; print(*c.cursor().execute({!r}).fetchone())"
    sql = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    result = Server(tmp_path, database_url=url).run("shell", "-v0", "-c", ask.format(sql))
    assert result.stdout.startswith("7MB 20s scanwright-")
