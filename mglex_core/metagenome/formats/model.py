"""Model files: JSON with a format version and a checksum. They hold numbers and text, never code."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from mglex_core import __version__
from mglex_core.errors import InputError, StrPath
from mglex_core.io.text import first_character, open_output, open_text
from mglex_core.metagenome.model.aggregate import Model
from mglex_core.metagenome.model.calibrated.absolute import AbsoluteModel
from mglex_core.metagenome.model.calibrated.composition import CompositionModel
from mglex_core.metagenome.model.calibrated.outliers import WithOutliers
from mglex_core.metagenome.model.calibrated.relative import RelativeModel
from mglex_core.metagenome.model.calibrated.taxonomy import TaxonomyModel
from mglex_core.metagenome.model.paper.abundance import BinomialModel, PoissonModel
from mglex_core.metagenome.model.paper.naive_bayes import KmerModel, RankModel
from mglex_core.metagenome.model.paper.significance import HeldOutScores
from mglex_core.metagenome.model.paper.training_scores import TrainingScores
from mglex_core.metagenome.model.significance import HeldOutMisfits

FORMAT, FORMAT_VERSION = "mglex-model", 1
MODEL_START = f'{{"format": "{FORMAT}"'
# The fields of these classes, and of those inside them, are the format: a change needs a new version.
_CALIBRATED = (CompositionModel, AbsoluteModel, RelativeModel, TaxonomyModel, WithOutliers, HeldOutMisfits)
_PAPER = (KmerModel, PoissonModel, BinomialModel, RankModel, HeldOutScores, TrainingScores)
_KINDS: dict[str, type] = {part.kind: part for part in (*_CALIBRATED, *_PAPER)}
_REMEDY = "give the model file that `mglex train` or `mglex bin` wrote"


def write_model(path: StrPath, model: Model) -> None:
    body = _compact(_encode(model))
    head = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "sha256": _digest(body),
    }
    with open_output(path) as handle:
        handle.write(f'{json.dumps(head)[:-1]},\n"model": {body}}}\n'.encode())


def read_model(path: StrPath) -> Model:
    if first_character(path) != "{":
        raise InputError("this is not a model", _REMEDY, path)
    try:
        with open_text(path) as handle:
            document = json.load(handle)
    except (json.JSONDecodeError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise InputError("the model is damaged or cut short", _REMEDY, path, line) from error
    version = document.get("format_version")
    if document.get("format") != FORMAT or not isinstance(version, int):
        raise InputError("this is not a model", _REMEDY, path)
    if version > FORMAT_VERSION:
        problem = (
            f"the model has format version {version}, which is newer than this program's {FORMAT_VERSION}"
        )
        raise InputError(problem, "upgrade mglex", path)
    try:
        if _digest(_compact(document["model"])) != document["sha256"]:
            raise ValueError("its checksum does not match")
        model: Model = _decode(document["model"], Model)
    except (KeyError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the model is damaged ({reason})", _REMEDY, path) from error
    return model


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True, allow_nan=False)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _encode(value: object) -> object:
    if is_dataclass(value):
        kind = {"kind": value.kind} if hasattr(value, "kind") else {}
        return kind | {field.name: _encode(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _decode(value: Any, hint: Any) -> Any:
    if isinstance(value, dict):
        record = _KINDS[value["kind"]] if "kind" in value else hint
        hints = get_type_hints(record)
        return record(
            **{field.name: _decode(value[field.name], hints[field.name]) for field in fields(record)}
        )
    if get_origin(hint) is list:
        return [_decode(item, get_args(hint)[0]) for item in value]
    return hint(value) if hint in (str, int, float, bool) else np.array(value, np.float64)
