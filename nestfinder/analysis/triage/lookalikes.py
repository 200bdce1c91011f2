"""What each hornet looks like, and what the public mistakes for one, in words for an image model.

A photo is asked two questions: is it a hornet, and if so, which? Names answer the first well and
the second badly, because the web calls several species "Asian hornet". So the second also goes by
the marks that identification guides give, in sentences that differ only in those marks.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import log_softmax, logsumexp

from nestfinder.schema import Floats

#: Each subject's names, and then how it looks. The hornets come first, in the order of MARKS.
SUBJECTS: dict[str, tuple[tuple[str, ...], str]] = {
    "Vespa velutina": (
        (
            "an Asian hornet",
            "a yellow-legged hornet",
            "a Vespa velutina nigrithorax",
            "un frelon asiatique",
            "un frelon à pattes jaunes",
        ),
        "a dark hornet with a black thorax, a black abdomen with one orange band, and yellow feet",
    ),
    "Vespa mandarinia": (
        ("an Asian giant hornet", "a giant hornet", "a murder hornet", "a Japanese giant hornet"),
        "a huge hornet with a wide orange head, a dark thorax, and an orange and brown striped"
        " abdomen",
    ),
    "Vespa crabro": (
        ("a European hornet", "un frelon européen"),
        "a hornet with a reddish brown thorax and legs, and a yellow abdomen with dark teardrops",
    ),
    "Vespa orientalis": (
        ("an oriental hornet", "un frelon oriental"),
        "a reddish brown hornet with one broad yellow band on its abdomen",
    ),
    "Vespula": (
        ("a common wasp", "a yellowjacket"),
        "a small wasp with bright yellow and black stripes, and yellow legs",
    ),
    "Dolichovespula maculata": (("a bald-faced hornet",), "a black wasp with a white face"),
    "Polistes": (("a paper wasp",), "a slender wasp with a thin waist and long legs"),
    "Sphecius": (
        ("a cicada killer wasp",),
        "a large wasp with rusty wings, and a black abdomen with pale yellow patches",
    ),
    "Sphex": (
        ("a great golden digger wasp", "a mud dauber"),
        "a black and orange wasp with a thread waist",
    ),
    "Megascolia": (("a mammoth wasp",), "a hairy black wasp with four yellow spots"),
    "Urocerus": (
        ("a giant woodwasp", "a horntail"),
        "a long black and yellow insect with no waist and a spike at its tail",
    ),
    "Cimbex": (("an elm sawfly",), "a stout insect with clubbed antennae"),
    "Volucella": (
        ("a hoverfly", "a hornet mimic hoverfly"),
        "a striped fly with large eyes, short antennae and two wings",
    ),
    "Asilidae": (("a robber fly", "a horse fly"), "a large bristly fly"),
    "Apis": (("a honey bee",), "a small furry golden brown bee"),
    "Bombus": (("a bumblebee",), "a round furry black and yellow bee"),
    "Xylocopa": (("a carpenter bee",), "a large shiny black bee"),
    "Coleoptera": (("a beetle", "a ten-lined June beetle"), "an insect with hard wing cases"),
    "Stenopelmatus": (("a Jerusalem cricket",), "a wingless insect with a round head"),
    "Cicadidae": (("a cicada",), "a stout insect with wide-set eyes and clear wings"),
    "Lepidoptera": (("a moth", "a butterfly"), "an insect with broad scaly wings"),
    "no insect": (("a garden", "a house", "a person"), "with no insect in it"),
}

#: Each hornet's colour, thorax and head, abdomen, and legs.
MARKS = {
    "Vespa velutina": (
        "a black hornet",
        "a hornet with a black thorax and a black head",
        "a hornet with a black abdomen with one orange band",
        "a hornet with black legs with yellow tips",
    ),
    "Vespa mandarinia": (
        "an orange and black hornet",
        "a hornet with a dark thorax and a large orange head",
        "a hornet with an orange and black striped abdomen",
        "a hornet with thick dark brown legs",
    ),
    "Vespa crabro": (
        "a yellow and brown hornet",
        "a hornet with a reddish brown thorax and a red and yellow head",
        "a hornet with a yellow abdomen with dark spots",
        "a hornet with reddish brown legs",
    ),
    "Vespa orientalis": (
        "a reddish brown hornet",
        "a hornet with a reddish brown thorax and a reddish brown head",
        "a hornet with a reddish brown abdomen with one yellow band",
        "a hornet with reddish brown legs",
    ),
}


def evidence(photos: Floats, species: str, embed: Callable[[Sequence[str]], Floats]) -> Floats:
    """For each embedded photo, the log of how much likelier it makes this species.

    `embed` gives the vector of some captions, whose product with a photo's is a logit.
    """
    named = photos @ np.array([embed(_captions(subject)) for subject in SUBJECTS]).T
    marked = photos @ np.array([embed(marks) for marks in MARKS.values()]).T
    hornet = logsumexp(log_softmax(named, axis=1)[:, : len(MARKS)], axis=1)
    which = log_softmax(named[:, : len(MARKS)] + marked, axis=1)[:, list(MARKS).index(species)]
    chance = np.minimum(hornet + which, -1e-9)
    # Before the photo, every subject was as likely as any other.
    return chance - np.log(-np.expm1(chance)) + np.log(len(SUBJECTS) - 1)


def _captions(subject: str) -> list[str]:
    names, looks = SUBJECTS[subject]
    return [
        caption
        for name in names
        for caption in (f"a photo of {name}.", f"{name} ({subject})", f"{name}, {looks}.")
    ]
