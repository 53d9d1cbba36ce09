"""Galaxy calls this when the form of refine or evaluate is submitted. No validator can see two fields."""

from typing import Any


def validate_input(trans: object, errors: dict[str, str], values: dict[str, Any], fields: object) -> None:
    # The form shows the first error, so they go in its order.
    if "truth" in values and not values["truth"]:
        errors["truth"] = "Choose the true genomes."
    tables = "bins" if "bins" in values else "prediction"
    if not values[tables] and not any(entry["fasta"] for entry in values["collections"]):
        errors[tables] = "Choose at least one binning: a table here, or a collection of FASTA files below."
