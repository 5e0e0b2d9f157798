"""The tests' study as a Python user would fit it."""


def fit_study(path):
    import numpy as np
    import pandas as pd

    from mtcnnlstm import Continuous, Control, Count, Survival, fit_mtcnnlstm

    data = pd.read_csv(path)
    data["log(age)"] = np.log(data["age"])
    data.index = pd.Index(data.index * 7 + 100, name="person")
    return fit_mtcnnlstm(
        data,
        [Continuous("total_cost"), Count("visits"), Survival("time", "died", horizon=10)],
        "treated",
        ["log(age)", "stage", "smoker"],
        seed=1,
        control=Control(steps=100),
        progress=False,
    )
