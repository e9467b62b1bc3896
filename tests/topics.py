"""Short texts on three topics, in which no telling word is the topic's name."""

import numpy as np
import pandas as pd

WORDS = {
    "animals": "tiger wolf rabbit sheep otter giraffe badger zebra squirrel camel leopard donkey",
    "cooking": "soup bake recipe oven roast sauce stew pastry noodles grill spices dumplings",
    "music": "guitar violin melody orchestra drums jazz choir piano concert trumpet opera singer",
}


def notes(count=150, seed=0):
    """A frame with the column "note", and each row's topic."""
    rng = np.random.default_rng(seed)
    topics = rng.choice(list(WORDS), count)
    texts = ["the {} and the {}".format(*rng.choice(WORDS[topic].split(), 2, False)) for topic in topics]
    return pd.DataFrame({"note": texts}), topics
