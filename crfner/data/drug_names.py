"""Entries of the national reimbursement list, as clinicians write them."""

import re

_BRACKETS = re.compile(r"\[[^\]]*\]|[(（][^)）]*[)）]")
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{12}[^\n)])\n")  # a cell of the source table is about this wide
_SPACES_AND_VARIANTS = re.compile(r"[ Ⅰ-Ⅻ]+")
_DOSAGE_FORM = re.compile(
    r"^(?:注射|吸入)用"
    r"|(?:肠溶|缓释|控释|分散|咀嚼|口崩|口服|吸入|外用|干混悬)*"
    r"(?:注射液|注射剂|滴眼液|混悬液|溶液|软胶囊|胶囊|颗粒|滴丸|合剂|糖浆|凝胶|[乳软眼]膏|[气喷粉]雾剂|[片丸散栓液剂])$"
)
_SHORTEST_STEM = 3  # shorter ones, such as 止咳 of 止咳丸, are everyday words


def drug_terms(entry: str) -> list[str]:
    """Each name in an entry, without brackets, and again without its dosage form.

    >>> drug_terms("注射用卡非佐米")
    ['注射用卡非佐米', '卡非佐米']
    >>> drug_terms("止咳丸(片、  胶囊)")
    ['止咳丸']
    """
    plain = _BRACKETS.sub("", _WRAPPED_LINE.sub("", entry) if "\n" in entry else entry)
    terms = []
    for name in _SPACES_AND_VARIANTS.sub("", plain).replace("、", "\n").split():
        terms.append(name)
        stem = _DOSAGE_FORM.sub("", name)
        if _SHORTEST_STEM <= len(stem) < len(name):
            terms.append(stem)
    return terms
