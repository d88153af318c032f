"""JSON Schemas of the files that people type, made from the models that read them."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import NamedTupleSchema

from bundlegate.formats.answer_key import AnswerKey
from bundlegate.formats.costs import Baseline, Candidate
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.exploration import ExploreConfig
from bundlegate.formats.goals import Goals
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.proposal import Proposal
from bundlegate.formats.settings import Settings

MADE_BY = "Made by `bundlegate schema`."
TYPED_FILES: dict[str, Any] = {
    "cost-baseline": Baseline,
    "validator-input": Candidate,
    "mandate": Mandate,
    "fasit": AnswerKey,
    "proposal": Proposal,
    "dimension-config": Dimension,
    "goals": Goals,
    "explore-config": ExploreConfig,
    "settings": Settings,
}


class _TablesAsObjects(GenerateJsonSchema):
    """Describes named tuples as objects, since people write the settings as tables."""

    def named_tuple_schema(self, schema: NamedTupleSchema) -> JsonSchemaValue:
        as_list = super().named_tuple_schema(schema)
        names = [field["name"] for field in schema["fields"]]
        properties = dict(zip(names, as_list.get("prefixItems", ()), strict=True))
        for name, default in schema["cls"]._field_defaults.items():
            if hasattr(default, "_fields"):
                properties[name].pop("default", None)
        return {
            "type": "object",
            "properties": properties,
            "required": names[: as_list.get("minItems", 0)],
            "additionalProperties": False,
        }


def json_schema(name: str) -> dict[str, Any]:
    schema = TypeAdapter(TYPED_FILES[name]).json_schema(schema_generator=_TablesAsObjects)
    if name != "settings":
        schema["properties"]["$schema"] = {"type": "string"}
    return {"$schema": GenerateJsonSchema.schema_dialect, "$comment": MADE_BY, **schema}
