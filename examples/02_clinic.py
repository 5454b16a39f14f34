"""What ails a sneezing builder? And why the answer that tutorials often print is no probability."""

import io
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl

import tallybayes as tb

ENGLISH = """symptom,occupation,illness
sneeze,nurse,cold
sneeze,farmer,allergy
headache,builder,concussion
headache,builder,cold
sneeze,teacher,cold
headache,teacher,concussion
"""
CHINESE = """症状,职业,疾病
打喷嚏,护士,感冒
打喷嚏,农夫,过敏
头痛,建筑工人,脑震荡
头痛,建筑工人,感冒
打喷嚏,教师,感冒
头痛,教师,脑震荡
"""


def by_illness(model, numbers):
    return dict(zip(model.classes_.tolist(), numbers[0].tolist(), strict=True))


patients = pl.read_csv(io.StringIO(ENGLISH))
builder = [{"symptom": "sneeze", "occupation": "builder"}]
model = tb.NaiveBayes(alpha=0).fit(patients.drop("illness"), patients["illness"])
scores = by_illness(model, np.exp(model.predict_joint_log_proba(builder)))
posterior = by_illness(model, model.predict_proba(builder))
print("Joint scores:", scores)
print("Divided by their sum:", posterior)

# Naive Bayes takes the columns to be independent within an illness, and not overall.
table = tb.Joint.from_counts(patients)
overall = table.probability(symptom="sneeze") * table.probability(occupation="builder")
mistaken = Fraction(scores["cold"]).limit_denominator(1000) / overall
print(f"Divided by p(sneeze) p(builder) = {overall}: {mistaken}, 0 and 0, which do not sum to 1")

smoothed = by_illness(model, model.reestimate(alpha=1, prior="smoothed").predict_proba(builder))
print("With Laplace's smoothing:", smoothed)

Path("clinic.csv").write_text(CHINESE, encoding="gbk")
patients = pl.read_csv("clinic.csv", encoding="gbk")
model = tb.NaiveBayes(prior="smoothed").fit(patients.drop("疾病"), patients["疾病"])
in_chinese = by_illness(model, model.predict_proba([{"症状": "打喷嚏", "职业": "建筑工人"}]))
print("From a GBK file:", in_chinese)
