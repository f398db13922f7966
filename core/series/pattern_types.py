"""The kinds of crime pattern (IACA, 2011, and the mass event), and how sure the search is of one."""

ONE_OFFENDER = ("series", "spree")
RIVALS = ("hot place", "hot spot", "hot product", "hot prey", "hot setting", "mass event")
PATTERN_TYPES = (*ONE_OFFENDER, *RIVALS)

STRONG, POSSIBLE, WORTH_A_LOOK, WORTH_KEEPING = 0.8, 0.5, 0.2, 0.05


def strength_of(probability: float) -> str:
    """By the percentage as it is shown, so that no "Possible" stands beside 80%."""
    shown = round(probability, 2)
    return "Strong" if shown >= STRONG else "Possible" if shown >= POSSIBLE else "Weak"


def is_strong(probability: float) -> bool:
    return strength_of(probability) == "Strong"
