"""schemathesis tries each route with what its schema allows and forbids.

For a longer run: FUZZ_EXAMPLES=200 pytest tests/config/test_fuzzing.py --timeout=0
"""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests import drawing

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))


def real_ids(user):
    """Invented ids would stop at a 404."""
    scan = drawing.encoded(drawing.page("TOTAL 9.00"))
    form = {"files": {"files": ("a.png", scan)}, "data": {"doc_type": "receipt"}}
    batch = user.wait(user.post("/ocr/batches", **form))["id"]
    return {
        "batch_id": batch,
        "file_id": user.get(f"/ocr/batches/{batch}").json()["files"][0]["id"],
        "task_id": user.wait(user.post("/summaries", json={"batch_id": batch}))["id"],
        "report_id": user.wait(
            user.post("/reports", json={"template": "digest", "batch_id": batch})
        )["id"],
    }


def fuzz(operation, user, ids):
    valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(valid | invalid, st.booleans())
    def answers_as_documented(case, invented):
        assume("http" not in str(case.body).lower())  # the server would call such an address
        if not invented:
            case.path_parameters |= {name: ids[name] for name in case.path_parameters.keys() & ids}
        headers = {"Authorization": f"Bearer {user.token}"}
        response = case.call(base_url=user.server.url, headers=headers)
        case.validate_response(response, checks=CHECKS)

    answers_as_documented()


def test_no_request_gets_a_server_error_or_an_undocumented_answer(site, user, subtests):
    schema, ids = schemathesis.openapi.from_dict(user.get("/openapi.json").json()), real_ids(user)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 25
    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
        with subtests.test(operation.label):
            fuzz(operation, user, ids)
    failed = user.get("/tasks", params={"status": "failed", "limit": 500}).json()["items"]
    crashed = [task for task in failed if task["error"]["code"] == "internal_error"]
    assert not crashed, site.output[site.output.find("Traceback") :][:4000]
