"""What scikit-learn's `clone` asks of an estimator."""

from dataclasses import dataclass, fields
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
