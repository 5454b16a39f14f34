"""Two ways in which columns depend on each other, and a cure for each."""

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

import tallybayes as tb
from tallybayes.report import plot_regions

# Both columns are mostly t, which says nothing. The class lies in their small difference.
random = np.random.default_rng(0)
y = random.integers(2, size=4000)
t, e = random.normal(0, 3, 4000), random.normal(y - 0.5, 0.3)
X = pl.DataFrame({"t + e": t + e, "t - e": t - e})

figure, axes = plt.subplots(1, 2, figsize=(8, 3.6), layout="constrained")
accuracy = {}
for name, ax in zip(["Gaussian", "rotated"], axes, strict=True):
    model = tb.NaiveBayes(tb.Gaussian(decorrelate=name == "rotated"))
    accuracy[name] = tb.cross_validate(model, X, y).accuracy
    print(f"{name:9} accuracy {accuracy[name]:.3f}")
    plot_regions(model.fit(X, y), X, y, ax=ax).set_title(f"{name}: {accuracy[name]:.0%} right")
figure.savefig("dependence.png")

# In XOR neither bit says anything alone, so a model must let one depend on the other.
bits = [{"a": a, "b": b} for a in (False, True) for b in (False, True)] * 25
differ = [row["a"] != row["b"] for row in bits]
xor = {}
for model in (tb.NaiveBayes(), tb.SPODE(parent="a"), tb.AODE(), tb.TAN()):
    name = type(model).__name__
    xor[name] = model.fit(bits, differ).score(bits, differ)
    print(f"{name:10} gets {xor[name]:.0%} of XOR right")
