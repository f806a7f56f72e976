"""The features, by group. `columns` and `words` say what each column holds."""

# He and Guan's table 4.
CHARACTER = {
    "lex": [
        *("char[-2]", "char[-1]", "char", "char[1]", "char[2]"),
        *("char[-2] char[-1]", "char[-1] char", "char char[1]", "char[1] char[2]"),
        "char[-1] char char[1]",
    ],
    "ort": ["type", "type[-1] type type[1]"],
    "dic": ["dic", "dic[-1] dic dic[1]"],
    "cws": ["seg", "seg[-1] seg seg[1]"],
}

# He and Guan's table 2. As in their table 6, parts of speech count among the lexical features.
WORD = {
    "lex": [
        *("word[-2]", "word[-1]", "word", "word[1]", "word[2]", "word[-1] word", "word word[1]"),
        *("tag[-1]", "tag", "tag[1]", "tag[-1] tag", "tag tag[1]"),
    ],
    "ort": ["spelling[-1]", "spelling", "spelling[1]"],
    "dic": ["term[-1]", "term", "term[1]"],
}

ACCURATE = {
    "lex": [
        *("plain[-2]", "plain[-1]", "plain", "plain[1]", "plain[2]"),
        *("plain[-2] plain[-1]", "plain[-1] plain", "plain plain[1]", "plain[1] plain[2]"),
    ],
    "ort": ["type", "type[-1] type type[1]", "plain type[1]", "type[-1] plain"],
    "dic": ["dic", "dic[-1] dic dic[1]", "term_from", "term_to"],
    "cws": ["seg[-1] seg seg[1]", "plain seg"],
    "pos": ["pos", "pos[-1] pos", "pos pos[1]"],
}
