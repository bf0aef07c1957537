import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance


@pytest.mark.parametrize("mode", [GenerationMode.POSITIVE, GenerationMode.NEGATIVE])
@pytest.mark.parametrize("path", ["/tag", "/tag/batch"])
def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(client, path, mode):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    statuses = set()

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(schema[path]["POST"].as_strategy(generation_mode=mode))
    def check(case):
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        statuses.add(case.call_and_validate(base_url=str(client.base_url), checks=checks, timeout=120).status_code)

    check()
    assert (200 if mode == GenerationMode.POSITIVE else 422) in statuses


def test_the_description_is_valid_and_fits_the_other_routes(client):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    schema.validate()
    assert sorted(schema) == ["/health", "/model", "/tag", "/tag/batch"]
    for path in ("/health", "/model"):
        assert schema[path]["GET"].is_valid_response(client.get(path))
