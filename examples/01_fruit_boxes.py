"""The sum rule, the product rule and Bayes' theorem, on two boxes of fruit.

After Bishop, Pattern Recognition and Machine Learning, section 1.2.
"""

from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np

import tallybayes as tb

box = tb.Joint("box", {"red": Fraction(4, 10), "blue": Fraction(6, 10)})
contents = {
    "red": {"apple": Fraction(2, 8), "orange": Fraction(6, 8)},
    "blue": {"apple": Fraction(3, 4), "orange": Fraction(1, 4)},
}
both = box.times("fruit", contents, given="box")
fruit = both.marginal("fruit")
given_orange = both.posterior("box", fruit="orange")
print(both, fruit, "Given an orange:", given_orange, sep="\n\n")

alike = box.times("fruit", {"red": contents["blue"], "blue": contents["blue"]}, given="box")
print("\nIndependent?", both.is_independent(), "- and with equal shares?", alike.is_independent())

# A table can also be counted from a sample: here nine values of x by two of y.
random = np.random.default_rng(0)
y = random.integers(1, 3, 60)
x = np.clip(random.normal(3.4 * y, 1.5).round(), 1, 9).astype(int)
counted = tb.Joint.from_counts([{"x": a, "y": b} for a, b in zip(x, y, strict=True)])

figure, axes = plt.subplots(2, 2, figsize=(8.5, 5), layout="constrained")
counted.plot(axes[0, 0]).set_title("p(x, y)")
counted.marginal("y").plot(axes[0, 1]).set_title("p(y)")
counted.marginal("x").plot(axes[1, 0]).set_title("p(x)")
counted.given(y=1).plot(axes[1, 1]).set_title("p(x | y = 1)")
figure.savefig("joint.png")
