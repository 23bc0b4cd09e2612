"""Text with its differences of spelling taken out, so that it can be compared or parsed."""

import re
import unicodedata

# The scripts that put no spaces between words, for a character class of the regex package.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_INVISIBLE = [0xAD, 0x61C, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2060, 0x206A)]
_PLAIN = (
    {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys([*_INVISIBLE, 0xFEFF], "")
    | str.maketrans("‐‑‒–—−‘’‚“”„٫٬〜￥￡￦", "------'''\"\"\".,~¥£₩")
)
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_ACCENT = re.compile("[\u0300-\u036f]")


def plain_digits(text: str) -> str:
    """Any script's digits as 0 to 9. The text keeps its length."""
    return text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def plain_forms(text: str) -> str:
    """ASCII digits, punctuation and spaces. NFKC would go too far, and find a 2 in m²."""
    if not text.isascii():
        text = plain_digits(text).translate(_PLAIN)
    return " ".join(text.split())


def fold_text(text: str) -> str:
    """Plain forms without capitals, accents or ligatures: "ＣＡＦÉ ﬁn" is "cafe fin"."""
    if not text.isascii():
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare)
    return plain_forms(text).casefold()
