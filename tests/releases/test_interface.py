"""A program that was written against a release keeps working."""

import json

import pytest

from tests.releases.interface import describe_interface
from tests.releases.stores import RELEASES

RECORDED = [file.parent for file in sorted(RELEASES.glob("*/openapi.json"))]
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")

each_release = pytest.mark.parametrize("release", RECORDED, ids=lambda folder: folder.name)


class SchemaComparison:
    """Finds what an old OpenAPI document has and a new one lacks."""

    def __init__(self, old_document, new_document):
        self._old_document = old_document
        self._new_document = new_document

    def losses(self, old, new, place, *, is_request):
        """Each of the old schema's alternatives must live on in one of the new schema's."""
        losses = []
        for old_choice in self._alternatives(old, self._old_document):
            by_choice = [
                self._losses_of_choice(old_choice, new_choice, place, is_request)
                for new_choice in self._alternatives(new, self._new_document)
                if new_choice.get("type") in (old_choice.get("type"), None)
            ]
            losses += min(by_choice, key=len, default=[f"{place} can no longer be {old_choice.get('type')}"])
        return losses

    def _alternatives(self, schema, document):
        if "$ref" in schema:
            return self._alternatives(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
        if "anyOf" in schema:
            return [choice for each in schema["anyOf"] for choice in self._alternatives(each, document)]
        return [schema]

    def _losses_of_choice(self, old, new, place, is_request):
        old_values = old.get("enum", [])
        losses = [f"{place} lacks {value}" for value in old_values if value not in new.get("enum", old_values)]
        if is_request:
            required = set(new.get("required", [])) - set(old.get("required", []))
            losses += [f"{place}.{name} is now required" for name in required]
            losses += [f"{place}: {key} rose" for key in LOWER_BOUNDS if key in new and new[key] > old.get(key, -1e99)]
            losses += [f"{place}: {key} fell" for key in UPPER_BOUNDS if key in new and new[key] < old.get(key, 1e99)]
        for name, schema in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                losses += self.losses(schema, new["properties"][name], f"{place}.{name}", is_request=is_request)
            else:
                losses.append(f"{place}.{name} is gone")
        if "items" in old:
            losses += self.losses(old["items"], new.get("items", {}), f"{place}[]", is_request=is_request)
        return losses


def schemas_of(document):
    """Every parameter, request body and answer, by its place."""
    schemas = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method} {path} ({operation['operationId']})"
            for parameter in operation.get("parameters", []):
                schemas[f"{route} request {parameter['name']}"] = parameter["schema"]
            for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
                schemas[f"{route} request {media_type}"] = content["schema"]
            for status, response in operation["responses"].items():
                for media_type, content in response.get("content", {"none": {}}).items():
                    schemas[f"{route} answer {status} {media_type}"] = content.get("schema", {})
    return schemas


def losses_between(old_document, new_document):
    comparison = SchemaComparison(old_document, new_document)
    new_schemas = schemas_of(new_document)
    losses = []
    for place, old in schemas_of(old_document).items():
        if place in new_schemas:
            losses += comparison.losses(old, new_schemas[place], place, is_request=" request " in place)
        else:
            losses.append(f"{place} is gone")
    return losses


@each_release
def test_every_route_and_field_still_exists(server, release):
    old_document = json.loads((release / "openapi.json").read_text())
    assert losses_between(old_document, server.call("GET", "/openapi.json")) == []


@pytest.mark.parametrize(
    ("name", "loss"),
    [("/v1/vectors", "is gone"), ("kernel_size", "is gone"), ("raw_entropy", "is gone"), ("bald", "lacks")],
)
def test_the_comparison_notices_a_renamed_route_field_or_value(name, loss):
    document = (RECORDED[0] / "openapi.json").read_text()
    losses = losses_between(json.loads(document), json.loads(document.replace(f'"{name}"', '"renamed"')))
    assert any(name in found and loss in found for found in losses)


@each_release
def test_every_flag_setting_and_client_argument_still_exists(release):
    then, now = json.loads((release / "interface.json").read_text()), describe_interface()
    assert then["settings"].items() <= now["settings"].items()
    for command, flags in then["commands"].items():
        for flag, choices in flags.items():
            assert set(choices) <= set(now["commands"][command][flag]), f"{command} {flag}"
    for class_name, members in then["client"].items():
        for member, arguments in members.items():
            kept = [argument for argument in now["client"][class_name][member] if argument in arguments]
            assert kept == arguments, f"{class_name}.{member}"
