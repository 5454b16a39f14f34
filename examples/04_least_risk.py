"""When one mistake costs more than the other, the likeliest class may be the wrong decision."""

import tallybayes as tb

# Of ten messages with a link, nine were spam.
messages, labels = [{"link": True}] * 10, ["spam"] * 9 + ["ham"]
question = [{"link": True}]

risks, decisions = {}, {}
for name, costs in [("0-1 loss", None), ("a lost good message costs 20", {("ham", "spam"): 20})]:
    model = tb.NaiveBayes(costs=costs).fit(messages, labels)
    risks[name], decisions[name] = model.predict_risk(question)[0], model.predict(question)[0]
    ham, spam = risks[name]
    print(f"{name}: deciding ham risks {ham:.1f} and spam {spam:.1f}, so {decisions[name]}")
