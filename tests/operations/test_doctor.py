import re

from tests.provider import Provider, Reply
from tests.server import Server
from tests.services.service import free_port


def findings(server):
    result = server.run("doctor", check=False)
    lines = re.findall(r"^(ok|FAULT) +(\w+) +(.*)", result.stdout, re.M)
    assert len(lines) == 7, result.stderr
    faults = {name: text for verdict, name, text in lines if verdict == "FAULT"}
    assert result.returncode == bool(faults)
    return faults


def test_a_sound_installation_passes_and_its_model_is_really_asked(tmp_path):
    with Provider() as provider:
        assert findings(Server(tmp_path, llm_url=provider.url, llm_model="scripted")) == {}
        assert len(provider.calls) == 1


def test_every_fault_is_shown_at_once_with_the_setting_that_mends_it(tmp_path):
    closed = f"127.0.0.1:{free_port()}"
    (models := tmp_path / "models").mkdir()
    (templates := tmp_path / "templates").mkdir()
    (templates / "broken.toml").write_text("title = ")
    with Provider() as provider:
        provider.script(Reply.error(401))
        server = Server(
            tmp_path / "home",
            database_url=f"postgres://me:hunter2@{closed}/scans",
            redis_url=f"redis://:hunter2@{closed}",
            s3_url=f"http://{closed}",
            s3_bucket="scans",
            s3_access_key="me",
            s3_secret_key="hunter2",
            jwt_issuer="https://id.example",
            jwt_audience="scanwright",
            jwt_jwks_url=f"http://{closed}/keys",
            ocr_models=models,
            report_templates=templates,
            llm_url=provider.url,
            llm_model="scripted",
        )
        faults = findings(server)
    cures = {
        "settings": "broken.toml",
        "database": "SCANWRIGHT_DATABASE_URL",
        "storage": "SCANWRIGHT_S3_URL",
        "redis": "SCANWRIGHT_REDIS_URL",
        "jwt": "SCANWRIGHT_JWT_JWKS_URL",
        "ocr": "SCANWRIGHT_OCR_MODELS",
        "model": "SCANWRIGHT_LLM_API_KEY",
    }
    assert {name: cure for name, cure in cures.items() if cure in faults[name]} == cures
    assert "hunter2" not in str(faults)


def test_a_damaged_database_is_found(tmp_path):
    (tmp_path / "scanwright.sqlite3").write_text("not a database " * 100)
    assert "scanwright restore" in findings(Server(tmp_path, database_url=""))["database"]
