"""Checks a reply against the OpenAPI document."""
from jsonschema import Draft202012Validator


def assert_conforms(openapi, name, reply):
    Draft202012Validator({"$ref": f"#/components/schemas/{name}", "components": openapi["components"]}).validate(reply)
