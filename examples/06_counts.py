"""Counts as draws from an urn, and the complement model for classes of unequal size."""

import ast
import sysconfig
from collections import Counter
from pathlib import Path

import numpy as np

import tallybayes as tb

random = np.random.default_rng(0)
counts = random.integers(5, size=(6, 100))
third = tb.NaiveBayes("multinomial").fit(counts, [1, 2, 3, 4, 5, 6]).predict(counts[2:3])[0]
print("The third row is of class", third)

# Real text in classes of very unequal size: which package of Python's is a docstring from?
documents, packages = [], []
for package in ("asyncio", "email", "http", "json", "logging", "unittest", "urllib", "wsgiref"):
    for path in sorted(Path(sysconfig.get_path("stdlib"), package).glob("*.py")):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        found = [ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef)]
        documents += filter(None, found)
    packages += [package] * (len(documents) - len(packages))

multinomial, complement = (
    tb.cross_validate(tb.NaiveBayes(tb.Text(event_model=events)), documents, packages)
    for events in ("multinomial", "complement")
)
print(f"\n{'recall':10} docstrings  multinomial  complement")
for name, size in Counter(packages).most_common():
    print(f"{name:10} {size:10} {multinomial.recall[name]:12.2f} {complement.recall[name]:11.2f}")
print(f"{'accuracy':21} {multinomial.accuracy:12.2f} {complement.accuracy:11.2f}")
