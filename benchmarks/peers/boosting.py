"""Five early-stopped LightGBM folds. It does not import nodewise, so it runs in any peer's environment."""

import lightgbm as lgb
import numpy as np
from sklearn.model_selection import KFold

FOLDS = KFold(5, shuffle=True, random_state=0)


def boosted(kind, frame, rows, targets):
    """The mean of five boosters, each stopped early on its fold."""
    if kind == "tags" and targets.shape[1] > 1:
        return np.hstack([boosted(kind, frame, rows, column[:, None]) for column in targets.T])
    objective = {"class": "multiclass", "tags": "binary", "number": "regression"}[kind]
    settings = {"objective": objective, "num_class": targets.shape[1], "learning_rate": 0.05, "verbose": -1}
    settings |= {"feature_fraction": 0.7, "min_data_in_leaf": int(np.clip(len(rows) // 20, 2, 20))}
    given = lgb.Dataset(frame.iloc[rows], targets.argmax(axis=1) if kind == "class" else targets[:, 0])
    answers = []
    for fitted, held in FOLDS.split(rows):
        stop = lgb.early_stopping(50, verbose=False)
        booster = lgb.train(settings, given.subset(fitted), 2000, [given.subset(held)], callbacks=[stop])
        answers.append(booster.predict(frame).reshape(len(frame), -1))
    return np.mean(answers, axis=0)


def boosted_quickly(kind, frame, rows, targets):
    """The same, but two classes get the binary objective, which grows half as many trees."""
    if kind != "class" or targets.shape[1] > 2:
        return boosted(kind, frame, rows, targets)
    second = boosted("tags", frame, rows, targets[:, 1:])
    return np.c_[1 - second, second]
