"""Word vectors made to order."""

import math

from glassvec.synonyms.labels import shipped_labels


def labelled_cosines(synonyms, others, each=30):
    """Shipped fitting labels, `each` of either answer and no two with a word in common, with a cosine by answer."""
    chosen, used = {True: [], False: []}, set()
    for pair, answer in shipped_labels("same-stem", "fit").items():
        if len(chosen[answer]) < each and pair[0][:4] not in used:
            chosen[answer].append(pair)
            used.add(pair[0][:4])
    return dict.fromkeys(chosen[True], synonyms) | dict.fromkeys(chosen[False], others)


def write_cosines(file, cosines):
    """A file in which each pair has its cosine."""
    rows = (f"{one} 1 0\n{other} {cosine} {math.sqrt(1 - cosine**2)}\n" for (one, other), cosine in cosines.items())
    file.write_text(f"{2 * len(cosines)} 2\n{''.join(rows)}")
    return file
