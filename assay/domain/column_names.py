"""What people call columns and verdicts. Every word is in the form that `text.folded` gives."""

import re
from functools import lru_cache

from assay.domain.text import folded
from assay.domain.vocabulary import Outcome

# Where a row has several names for one field, the earliest here wins and the others are tags.
ITEM_COLUMNS = {
    "id": "id itemid questionid qid uid recordid 题号 题目编号 题目id 试题编号 编号",
    "type": "type questiontype itemtype qtype qntype questype 题型 题目类型 试题类型 类型",
    "theme": (
        "theme 主题 topic subject category primarycategory highleveldomain activitylabel "
        "学科 科目 类别 分类 examsubject"
    ),
    "question": (
        "question questions questiontext problemtext 题干 题目 问题 试题 题目内容 problem stem query prompt input ctx"
    ),
    "passage": "passage 阅读材料 短文 context article paragraph 文章 contexts body",
    "system": "system systemprompt systemmessage 系统提示 系统提示词",
    "messages": "messages conversations",
    "history": "history chathistory conversationhistory",
    "turns": "turns",
    "options": "options choices answerchoices answeroptions endings 选项 备选项 备选答案 option",
    "distractors": "distractors incorrectanswers wronganswers",
    "reference": (
        "reference references answer answers correctanswer referenceanswer answerkey correctoption "
        "goldanswer groundtruth 答案 参考答案 标准答案 正确答案 正确选项 "
        "answernumber correctanswernum target gold expected ideal key cop"
    ),
    "answer_index": "answerindex answeridx",
    "unit": "unit units 单位",
    "blanks": "blanks",
    "labels": "labels",
    "match": "match",
    "subtheme": "subtheme 子主题 subtopic subcategory secondarycategory subdomain 子类",
    "domain": "domain 领域",
    "capability": "capability 能力",
    "solution": "solution explanation rationale analysis 解析 答案解析 题目解析 解答",
    "rubric": (
        "rubric rubrics gradingrubric scoringrubric markingrubric markscheme markingscheme markingcriteria "
        "gradingcriteria scoringcriteria 评分标准 评分细则 评分要点 给分标准 得分点 采分点"
    ),
    "marking_notes": "markingnotes markingnote gradingnotes scoringnotes markingguide 评分说明 阅卷说明",
    "points": "points 分值 maxpoints maxmarks maxscore fullmarks 满分 marks 分数",
    "source": "source src 来源 出处",
    # The key where a row has no answer and no reply. It never becomes a tag.
    "label": "label",
    "tags": "tags",
}
# These number the rows. In a file of items that is an id; in one of replies it is not.
ROW_NUMBERS = ("序号", "no", "no.", "#", "index", "idx", "number", "unnamed:0", "")
# These often mean something else, so they yield to any other name for their field without complaint.
LOOSE_NAMES = frozenset(
    {"stem", "query", "prompt", "input", "ctx", "context", "article", "paragraph", "文章", "contexts", "body"}
    | {"answernumber", "correctanswernum", "target", "gold", "expected", "ideal", "key", "cop", "marks", "分数"}
)
# The key of an item that has no other. Beside a reply, these would be the model's answer or a verdict on it.
LAST_RESORT_KEYS = ("finalanswer", "correct")
PICTURE_COLUMN = re.compile(
    r"(?:(?:question)?(?:image|img|picture)s?|图片|配图|题图)(?:(\d{1,2})|urls?|paths?|files?|filenames?|base64|路径)?"
)
# Under these a picture that the file holds is the question's, but text is no path.
LIKELY_PICTURES = re.compile(
    r"(?:column|fig|figure|diagram|photo|decodedimage|图|图像|图形|图示|插图|附图|题目图片)s?\d*"
)
# Objects that may hold the theme or the source.
METADATA = frozenset({"metadata", "meta", "other"})

# A column with one of these in its name is about the item, and no part of it. They are singular.
NOTE_WORDS = frozenset(
    """note comment remark memo feedback annotation todo source citation cite provenance origin original attribution
    credit url link author writer reviewer annotator validator editor license licence copyright canary explanation
    solution rationale reasoning reason justification cot analysi derivation working answer meta metadata tag keyword
    category topic subtopic theme subject chapter section syllabu curriculum skill objective outcome competency
    difficulty level type statu version date id ref reference""".split()  # noqa: SIM905
)
# Unless one of these is there too, as in "source text" and "patient note", but not "explanation text".
CONTENT_WORDS = frozenset(
    """text sentence passage paragraph document doc article material content context code table image format
    instruction patient clinical case medical discharge nursing lecture meeting customer user student""".split()  # noqa: SIM905
)
WORKING_WORDS = frozenset({"explanation", "solution", "rationale"})
NOTES_IN_CHINESE = re.compile(
    "备注|注释|批注|来源|出处|依据|解析|解释|详解|思路|答案|考点|知识点|考查|大纲|章节|标签|关键词|难度|作者|出题|审核|意见|链接"
)
# GPQA's drafts and validators' remarks, and what MMLU-Pro, MedQA, TriviaQA and MathQA carry along.
PUBLISHED_EXTRAS = re.compile(
    r"(?:prerevision|extrarevised).+|.+ev\d|cotcontent|metamapphrases|entitypages|searchresults|(?:annotated|linear)formula"
)
# What stands in a sheet until someone writes the key.
PLACEHOLDERS = frozenset(
    """tbd tbc todo fixme tobedetermined tobedecided tobeconfirmed tobeadded placeholder answerhere ?? ???
    待定 待补 待补充 待填 待填写 待确认 暂无 暂缺 略 答案略 见解析""".split()  # noqa: SIM905
)
# These may also be meant: TBA is an alcohol.
LIKELY_PLACEHOLDERS = frozenset({"tba", "n/a", "?", "...", "xxx", "pending", "—", "seeexplanation", "seesolution"})

REPLY_COLUMNS = {
    "model": "model modelname 模型 模型名称",
    "reply": (
        "reply response modelreply modelresponse modeloutput 模型回答 模型回复 模型输出 回复 回答 output completion"
    ),
    "tool_calls": "toolcalls",
    "label_judge": "labeljudge",
    "repeat": "repeat",
    "confidence": "confidence 置信度",
    "finish_reason": "finishreason",
    "reasoning": "reasoning reasoningcontent",
    "prompt_tokens": "prompttokens",
    "completion_tokens": "completiontokens",
    "cost": "cost",
    "latency": "latency",
}

_VERDICT_WORDS = {
    Outcome.CORRECT: "correct true 1 1.0 正确 对",
    Outcome.INCORRECT: "incorrect wrong false 0 0.0 错误 错 不正确",
    Outcome.NOT_ATTEMPTED: "notattempted 未作答 未尝试",
}
LABELS = {word: outcome.value for outcome, words in _VERDICT_WORDS.items() for word in words.split()}


FIELD_OF = {word: field for field, words in (ITEM_COLUMNS | REPLY_COLUMNS).items() for word in words.split()}
# These are too vague to name a field alone, but do translate one of its names.
_TRANSLATIONS = {
    **dict.fromkeys(ROW_NUMBERS, "id"),
    **dict.fromkeys(("章节", "chapter"), "theme"),
    **dict.fromkeys(("score", "mark", "point", "pts"), "points"),
    "criteria": "rubric",
}
_CHINESE, _ENGLISH, _BETWEEN = r"([\u4e00-\u9fff]+)", r"([a-z]+\.?)", r"[/|(\[【:·]?"
_TWO_LANGUAGES = re.compile(rf"(?:{_CHINESE}{_BETWEEN}{_ENGLISH}|{_ENGLISH}{_BETWEEN}{_CHINESE})[)\]】]?")
_OPTION_TWICE = re.compile(rf"(?:选项|option)([a-z]){_BETWEEN}(?:选项|option)\1[)\]】]?")


def translations(word: str) -> tuple[str, ...]:
    """The Chinese and the English of a heading such as "难度 (Difficulty)". Any other heading has none."""
    found = _TWO_LANGUAGES.fullmatch(word)
    return tuple(filter(None, found.group(1, 4, 2, 3))) if found else ()


@lru_cache(maxsize=4096)
def column_word(column: str) -> str:
    """A heading in two languages counts as one of its halves only if they agree: "GPT答案" is not the answer."""
    # Forms mark a required column with a star, and people end a heading with a colon.
    word = folded(column).strip("*:")
    if option := _OPTION_TWICE.fullmatch(word):
        return f"option{option[1]}"
    halves = translations(word)
    if halves and all(map(PICTURE_COLUMN.fullmatch, halves)):
        return halves[0]
    if len({FIELD_OF.get(half) or _TRANSLATIONS.get(half, half) for half in halves}) == 1:
        return next((half for half in halves if half in FIELD_OF or half in ROW_NUMBERS), word)
    return word
