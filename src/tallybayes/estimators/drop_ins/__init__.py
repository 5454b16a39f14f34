"""Estimators with the parameters, attributes and errors of `sklearn.naive_bayes`."""
