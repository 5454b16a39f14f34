"""Measurements are modelled by a normal curve for each class: two species of Fisher's irises."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_iris

import tallybayes as tb
from tallybayes.report import plot_column, plot_regions

iris = load_iris()
flowers = [dict(zip(iris.feature_names, row, strict=True)) for row in iris.data[:100]]
species = iris.target_names[iris.target[:100]]
found = [dict(zip(iris.feature_names, (4.4, 3.2, 1.3, 0.2), strict=True))]

decisions, accuracies = [], []
for ddof, divisor in enumerate(["n", "n - 1"]):
    model = tb.NaiveBayes(tb.Gaussian(ddof=ddof)).fit(flowers, species)
    decisions.append(model.predict(found)[0])
    accuracies.append(tb.cross_validate(model, flowers, species, folds=0.25).accuracy)
    print(f"Variance over {divisor}: {decisions[-1]}; of a held-out quarter, {accuracies[-1]:.0%}")
print(model.explain(found))

figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2), layout="constrained")
plot_column(model, flowers, species, "sepal length (cm)", left)
plot_regions(model, flowers, species, ["sepal length (cm)", "sepal width (cm)"], right)
figure.savefig("iris.png")
