"""The family matters, and the training error misleads: the model that looks best is the worst."""

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

import tallybayes as tb
from tallybayes.report import plot_regions

MODELS = {
    "Gaussian": tb.NaiveBayes("gaussian"),
    "each value a category": tb.NaiveBayes("categorical"),
    "20 bins": tb.NaiveBayes(tb.Binned(bins=20)),
    "AutoBayes": tb.AutoBayes(),
}


def boundary(x):
    return 0.2 * np.sin(20 * x) + 0.5


def sample(seed):
    x, y = np.random.default_rng(seed).integers(0, 101, (2, 500)) / 100
    return pl.DataFrame({"x": x, "y": y}), np.where(y > boundary(x), "above", "below")


figure, axes = plt.subplots(2, 2, figsize=(8, 6.4), layout="constrained")
across = np.linspace(0, 1, 400)
training, held_out = {}, {}
for (name, model), ax in zip(MODELS.items(), axes.flat, strict=True):
    results = [tb.cross_validate(model, *sample(seed)) for seed in range(10)]
    training[name] = np.mean([result.training_error for result in results])
    held_out[name] = np.mean([result.error for result in results])
    print(f"{name:22} training error {training[name]:.3f}, 10-fold error {held_out[name]:.3f}")

    plot_regions(model.fit(*sample(0)), *sample(0), ax=ax).set_title(name)
    ax.plot(across, boundary(across), color="black", linewidth=1)
figure.savefig("families.png")
