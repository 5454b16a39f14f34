"""Maximum likelihood beside the Bayesian estimate.

After Li Hang, Statistical Learning Methods, chapter 4. With K classes and S values in a column,
p(c) = (N(c) + alpha) / (N + K alpha), and p(v | c) = (N(c, v) + alpha) / (N(c) + S alpha).
"""

from fractions import Fraction

import numpy as np

import tallybayes as tb

x1 = [1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3]
x2 = "SMMSSSMMLLLMMLL"
y = [-1, -1, 1, 1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, -1]
model = tb.NaiveBayes("categorical", prior="smoothed").fit(list(zip(x1, x2, strict=True)), y)

scores = {}
for alpha in (0, 1):
    scores[alpha] = np.exp(model.reestimate(alpha=alpha).predict_joint_log_proba([(2, "S")]))[0]
    minus, plus = (Fraction(score).limit_denominator(1000) for score in scores[alpha])
    print(f"alpha {alpha}: the joint scores of (2, S) are {minus} for y = -1 and {plus} for y = 1")
