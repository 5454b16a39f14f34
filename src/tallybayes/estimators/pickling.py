"""Pickles that outlive a release, because they call an estimator's class by its public name."""

from importlib import import_module
from typing import Any, SupportsIndex

from tallybayes import _unpickle_estimator


class PickledByPublicName:
    """For estimators whose fitted state is a `Record`, which pickles as a model file's content."""

    _public_module = "tallybayes"

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        name = type(self).__name__
        if getattr(import_module(self._public_module), name, None) is not type(self):
            return super().__reduce_ex__(protocol)  # A user's subclass has a name of its own.
        return _unpickle_estimator, (self._public_module, name), self.__getstate__()
