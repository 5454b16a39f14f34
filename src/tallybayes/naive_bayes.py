"""scikit-learn's five naive Bayes classifiers, on Tallybayes's kernels: change only the import.

>>> from tallybayes.naive_bayes import GaussianNB
>>> GaussianNB().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).predict_proba([[2]]).round(3)
array([[0.982, 0.018]])
"""

from tallybayes.estimators.drop_ins.categorical import CategoricalNB
from tallybayes.estimators.drop_ins.counts import BernoulliNB, ComplementNB, MultinomialNB
from tallybayes.estimators.drop_ins.gaussian import GaussianNB

__all__ = ["BernoulliNB", "CategoricalNB", "ComplementNB", "GaussianNB", "MultinomialNB"]
