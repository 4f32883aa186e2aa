from tests.server import Server


def test_a_database_that_is_not_in_utf8_is_refused(postgres, tmp_path):
    with postgres.connect() as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    result = Server(tmp_path, database_url=postgres.url("latin")).run("worker", check=False)
    assert result.returncode == 1
    assert "ENCODING 'UTF8'" in result.stderr
