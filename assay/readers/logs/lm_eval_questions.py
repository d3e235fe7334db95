"""The question within a prompt of lm-evaluation-harness, which may open with a description and worked examples."""

import re

from assay.readers.content import texts_in
from assay.readers.logs.records import Record, parsed

_LABEL = re.compile(r"\A\s*(?:Q|Question|Problem|问题|题目)[:：]\s*")
_CUE = re.compile(r"(?:\A|\n)(?:A|Answer|Solution|答案)[:：][^\n]*\s*\Z")
# A shorter field that the code merely mentions could be found by chance in an example.
_TELLING = 20


def question_of(record: Record, config: Record) -> tuple[str, str]:
    prompt = record["arguments"]["gen_args_0"]["arg_0"]
    if not isinstance(prompt, str):
        # A chat is logged as its JSON text, in a list.
        messages = parsed(b'{"chat": %b}' % prompt[0].encode())["chat"]
        content = next(message["content"] for message in reversed(messages) if message["role"] == "user")
        prompt = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
    return own_part(prompt, record["doc"], str(config.get("doc_to_text", "")))


def own_part(prompt: str, doc: Record, template: str) -> tuple[str, str]:
    """The question, and the prompt from the question on.

    Both are cut from what the model was shown, so neither can take the key from the document. A log's templates
    are code, and are never run.
    """
    words = set(re.findall(r"\w+", template))
    named = [value for name, value in doc.items() if name in words]
    texts = [text for text in map(str.strip, texts_in(named or doc)) if text and text in prompt]
    rendered = bool(named) and "{{" in template and not template.startswith("def ")
    if not (rendered or template in doc):
        texts = [text for text in texts if len(text) >= _TELLING]
    if not texts:
        return prompt.strip(), prompt
    start = min(prompt.rfind(text) for text in texts)
    end = max(prompt.rfind(text) + len(text) for text in texts)
    opening, closing = "", ""
    if rendered:
        opening, closing = re.split(r"\{[{%]", template)[0], re.split(r"[}%]\}", template)[-1]
        # What lies between the fixed words and the fields that were found, such as a number, belongs to it too.
        if opening.strip() and (found := prompt.rfind(opening, 0, start)) >= 0:
            start = found
        if closing.strip() and (found := prompt.find(closing.rstrip(), end)) >= 0:
            end = found + len(closing.rstrip())
    elif template not in doc:
        end = len(prompt)
    return _CUE.sub("", _LABEL.sub("", prompt[start:end])).strip(), _LABEL.sub("", prompt[start:])
