"""The parts of a body, and what riggers call them."""

import re

SIDES = ("left", "right")
LEG, ARM = ("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand")
PARTS = (
    "root",
    "hips",
    "chest",
    "neck",
    "head",
    "tail",
    *(f"{side}_{part}" for side in SIDES for part in ("shoulder", *ARM, *LEG, "toe")),
)
NEEDED = ("hips", *(f"{side}_{part}" for side in SIDES for part in LEG))
# In each of these, every part hangs from the one before it.
CHAINS = (
    ("chest", "neck", "head"),
    *(("hips", *(f"{side}_{part}" for part in (*LEG, "toe"))) for side in SIDES),
    *(("chest", *(f"{side}_{part}" for part in ("shoulder", *ARM))) for side in SIDES),
)
FINGERS = ("thumb", "index", "middle", "ring", "pinky")

Parts = dict[str, int]  # a part's joint

# How the words of a name end, without its side and numbers. An earlier pattern is preferred.
_ENDINGS = {
    "thigh": ("thigh|upleg|upperleg|legupper|femur", "hip|leg|足"),
    "shin": ("shin|calf|lowerleg|leglower|lowleg|tibia|knee|ひざ", "leg"),
    "foot": ("foot|足首", "ankle"),
    "upper_arm": ("upperarm|armupper|uparm|humerus|shldr|腕", "arm", "shoulder"),
    "forearm": ("forearm|lowerarm|armlower|lowarm|radius|elbow|ひじ",),
    "hand": ("hand|手首", "wrist"),
    "toe": ("toes?|toebase|ball|つま先",),
    "neck": ("neck|necklower|^首",),
    "head": ("(?<!fore)head|頭",),
    "thumb": ("thumb(proximal|metacarpal)?",),
    "index": ("index(finger|proximal)?",),
    "middle": ("(middle|mid)(finger|proximal)?",),
    "ring": ("ring(finger|proximal)?",),
    "pinky": ("(pinky|little)(finger|proximal)?",),
}
_PATTERNS = {part: [re.compile(f"(?:{e})$") for e in own] for part, own in _ENDINGS.items()}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[左右]|[^\W\d_a-zA-Z左右]+")
_SIDE_OF = {"l": 0, "left": 0, "左": 0, "r": 1, "right": 1, "右": 1}
_FILLERS = frozenset({"bend", "fk", "jnt", "joint", "bone", "bind", "def", "x", "c"})
_TWIST = re.compile("twist|roll|捩", re.IGNORECASE)


def limbs_of(parts: Parts) -> dict[str, list[int]]:
    """The three joints of each limb, by its top part."""
    limbs = [[f"{side}_{part}" for part in limb] for limb in (LEG, ARM) for side in SIDES]
    return {own[0]: [parts[part] for part in own] for own in limbs if parts.keys() >= set(own)}


def label(part: str) -> str:
    return part.replace("_", " ")


def is_twist(name: str) -> bool:
    return bool(_TWIST.search(name))


def side_of(name: str) -> int | None:
    """0 for left and 1 for right, where the name says."""
    words = _words(name)
    sides = [_SIDE_OF[word] for word in words if word in _SIDE_OF]
    # Or the side's letter may run into the rest, as in "lfemur".
    return sides[-1] if sides else _SIDE_OF.get(words[0][0]) if words else None


def naming(name: str, part: str) -> int:
    """How surely the name is that of the part, on either side. 0 if it is not."""
    stem = "".join(w for w in _words(name) if w not in _SIDE_OF and w not in _FILLERS)
    patterns = _PATTERNS[part]
    return next((len(patterns) - n for n, own in enumerate(patterns) if own.search(stem)), 0)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name.rpartition(":")[2])]
