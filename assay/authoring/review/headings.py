"""A review sheet's headings and decisions, in English and Chinese."""

from assay.authoring.review.decisions import Choice
from assay.domain.column_names import column_word
from assay.domain.language import Language
from assay.domain.text import folded

_CHINESE = {
    "id": "编号",
    "decision": "决定",
    "note": "备注",
    "question": "题目",
    "answer": "答案",
    "quote": "引文",
    "source_passage": "原文段落",
    "source": "来源",
    "type": "题型",
    "theme": "主题",
    "solution": "解析",
    "sheet": "审核表",
}
_COLUMNS = {column_word(word): column for column, chinese in _CHINESE.items() for word in (column, chinese)}

OFFERED: dict[Language, tuple[str, ...]] = {"en": ("accept", "edit", "reject"), "zh": ("接受", "修改", "拒绝")}
_CHOICES = {
    word: choice
    for choice, words in {
        Choice.ACCEPTED: "accept accepted ok pass 接受 通过 采纳 保留",
        Choice.EDITED: "edit edited 修改 已修改 编辑",
        Choice.REJECTED: "reject rejected fail 拒绝 不通过 驳回 删除",
    }.items()
    for word in words.split()
}


def heading_of(column: str, language: Language) -> str:
    return _CHINESE.get(column, column) if language == "zh" else column


def column_of(heading: str) -> str | None:
    """An option's column is its capital letter."""
    word = column_word(heading)
    return word.upper() if len(word) == 1 and "a" <= word <= "z" else _COLUMNS.get(word)


def choice_of(word: str) -> Choice | None:
    return _CHOICES.get(folded(word).strip(".。"))
