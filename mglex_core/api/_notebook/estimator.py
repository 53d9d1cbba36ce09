"""What scikit-learn's `clone` and cross-validation ask of an estimator."""

from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any, Self

from mglex_core.errors import UsageError


@dataclass(eq=False)
class Estimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        for name in parameters.keys() - self.get_params().keys():
            raise UsageError(f"{type(self).__name__} has no parameter `{name}`")
        vars(self).update(parameters)
        return self

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it need not be installed."""
        utils = import_module("sklearn.utils")
        return utils.Tags(estimator_type=None, target_tags=utils.TargetTags(required=False))
