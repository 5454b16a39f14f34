"""A trained model: its plan, its tallies and its settings. It needs no scikit-learn."""

from tallybayes.models.ledger import Ledger
from tallybayes.models.model import Model
from tallybayes.models.plan import Group, Plan
from tallybayes.models.settings import Settings

__all__ = ["Group", "Ledger", "Model", "Plan", "Settings"]
