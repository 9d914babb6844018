"""Fonts for the Chinese, Japanese and Korean characters that Matplotlib's own font lacks."""

import re

from matplotlib.font_manager import fontManager
from matplotlib.text import Text

# In each list: the fonts of Linux, then of Windows, then of macOS.
_CHINESE = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei"),
    *("Microsoft YaHei", "Microsoft JhengHei", "SimHei", "SimSun"),
    *("PingFang SC", "Hiragino Sans GB", "Heiti TC"),
)
_JAPANESE = (
    *("Noto Sans CJK JP", "Noto Sans JP", "Source Han Sans", "IPAexGothic", "IPAGothic"),
    *("Yu Gothic", "Meiryo", "MS Gothic"),
    "Hiragino Sans",
)
_OTHERS = ("NanumGothic", "Droid Sans Fallback", "Malgun Gothic", "Apple SD Gothic Neo", "Arial Unicode MS")

_EAST_ASIAN = re.compile("[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]")
_KANA = re.compile("[\u3040-\u30ff]")


def fallback_fonts(text: str) -> list[str]:
    """Return the installed fonts to try for this text, best first, or none if it has no East Asian character."""
    if not _EAST_ASIAN.search(text):
        return []
    # The two languages draw some shared characters differently, and only kana tells them apart.
    wanted = (*_JAPANESE, *_CHINESE) if _KANA.search(text) else (*_CHINESE, *_JAPANESE)
    installed = {font.name for font in fontManager.ttflist}  # Matplotlib logs a warning for any other name
    return [name for name in (*wanted, *_OTHERS) if name in installed]


def add_fallback_fonts(label: Text) -> None:
    """Add fallback fonts to a label. Matplotlib takes each character from the first font that has it."""
    if fonts := fallback_fonts(label.get_text()):
        label.set_fontfamily(list(dict.fromkeys([*label.get_fontfamily(), *fonts])))
