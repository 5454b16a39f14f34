"""In a scikit-learn pipeline: random trees turn two circles into bits for a Bernoulli model."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_circles
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

import tallybayes as tb

X, y = make_circles(factor=0.5, noise=0.05, random_state=0)
steps = np.linspace(-1.4, 1.4, 141)
grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def surface(classifier):
    trees = RandomTreesEmbedding(n_estimators=10, max_depth=3, random_state=0)
    return make_pipeline(trees, classifier).fit(X, y).predict_proba(grid)[:, 1]


ours, theirs = surface(tb.NaiveBayes("bernoulli")), surface(BernoulliNB())
print(f"The largest difference from scikit-learn's probabilities is {abs(ours - theirs).max():.1e}")

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.5), layout="constrained")
mesh = right.pcolormesh(steps, steps, ours.reshape(141, 141), cmap="coolwarm", vmin=0, vmax=1)
for ax, title in ((left, "The data"), (right, "p(inner circle)")):
    ax.scatter(*X.T, c=y, cmap="coolwarm", edgecolors="white")
    ax.set(title=title, xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect=1)
figure.colorbar(mesh)
figure.savefig("circles.png")
