"""An M.O. value as an officer would say it, and what it is about."""

import re
from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten

from core.incidents.columns.vocabulary import any_word
from core.incidents.table import MoField
from core.incidents.values import words_of
from core.words import in_sentence

_BY_FIELD_NAME = {
    "entry": any_word("poe point_of_entry entry_(?:loc*|point) ^entry$ entrada"),
    "weapon": any_word("weapons? arma*"),
    "premises": any_word("premis* prem ^place$ (?:location|loc|place|property)_(?:type|category|desc*) lugar"),
    "property": any_word("propert* stolen taken items? bien"),
}
_BY_CODE_WORDS = {
    "victim": any_word("^victim_(?:was|is)"),
    "property": any_word("(?:took|takes?|stole|removed)(?!_pictures|$)"),
}
_SAYS_NOTHING = any_word("^(?:other|none|no|unknown|unarmed|not_applicable|stranger|personal|misc*)")
_LONGEST_WORDS = 40


@dataclass(frozen=True, eq=False)
class Mark:
    """One value of a field, or one code of a list."""

    field: MoField
    value: str

    @cached_property
    def subject(self) -> str:
        """ "premises", "entry", "weapon", "property" or "victim"; else empty."""
        if self.field.topic != "mo":
            return "victim" * (self.field.topic == "victim")
        texts = (_BY_FIELD_NAME, self.field.name), (_BY_CODE_WORDS, self.field.code_book.get(self.value, ""))
        return next((name for rules, text in texts for name, rule in rules.items() if rule.search(words_of(text))), "")

    @property
    def is_yes_or_no(self) -> bool:
        return self.value.lower() in ("yes", "no")

    @property
    def is_bare(self) -> bool:
        """Whether it is a number or code that has no words."""
        text = self.field.words(self.value)
        return not self.is_yes_or_no and (sum(map(str.isalpha, text)) < 3 or text.lower() == "other")

    @property
    def can_name(self) -> bool:
        """Whether a pattern could be known by it."""
        return not (self.is_bare or _SAYS_NOTHING.search(words_of(self.field.words(self.value))))

    @property
    def words(self) -> str:
        """For the middle of a sentence, without the asides that code tables have."""
        label, text = in_sentence(self.field.label), self.field.words(self.value)
        if self.is_yes_or_no:
            return label if self.value.lower() == "yes" else f"{'not' if label.endswith('ed') else 'no'} {label}"
        if self.is_bare:
            return f"{label.removesuffix('s') if self.field.kind == 'codes' else label} {text}"
        text = re.sub(r"\s*\([^)]*\)?|\*|(?i:^susp(?:ect)? (?!is|was))", "", text).strip() or text
        text = (
            text
            if len(text) <= _LONGEST_WORDS
            else shorten(re.split(r"/| - ", text)[0], _LONGEST_WORDS, placeholder="…")
        )
        return " ".join(word if word.isupper() else word.lower() for word in text.replace(",", ", ").split())
