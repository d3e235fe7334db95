"""Notes as the page says them. They are written for the terminal, whose flags and commands the page does not have."""

from typing import Any

from google.protobuf.message import Message

from assay.messages import Text, Topic, msg, template, translate
from assay.messages.wire import texts_in

REWORDED: dict[str, str] = {
    'It has other items ({count:,}) than "{basis}" ({expected:,}). Run the model on the same items, or give '
    "the run another --suite.": template('It has other items ({count:,}) than "{basis}" ({expected:,}).'),
    "It was asked with other prompts, examples, tools or episode settings than the column's runs. Ask the "
    "model as they did, or give the run another --suite.": template(
        "It was asked with other prompts, examples, tools or episode settings than the column's runs."
    ),
    'Its judge ({judge}) differs from that of "{basis}" ({expected}) in name, settings or version. Give both '
    "the same with `assay rejudge`, which asks no model again.": template(
        'Its judge ({judge}) differs from that of "{basis}" ({expected}) in name, settings or version.'
    ),
    "No model has more than one point yet. Run one again under a new --name.": template(
        "No model has more than one point yet. Each new run of a model adds one."
    ),
    "The board has no complete run. Add one with `assay run {board} --model M`.": template(
        "The board has no complete run."
    ),
    "This split's keys are not public, so there are no scores. `assay export --format submission` writes the "
    "file that its publisher scores.": template(
        "This split's keys are not public, so there are no scores. Only its publisher can score the replies."
    ),
    "To settle the undecided: assay rejudge {run} --judge MODEL.": template(
        "A judging model could settle the undecided."
    ),
    "Corrected scores take {min_labels} labels for each model, which is --size {needed} for this run.": template(
        "Corrected scores take {min_labels} labels for each model, which is a sample of {needed} for this run."
    ),
    "Lapsed: {lapsed:,} of the labels, whose item has since been corrected. `assay sample` writes those of "
    "the sample again.": template("Lapsed: {lapsed:,} of the labels, whose item has since been corrected."),
    "Left out: {outdated:,} of the labels, whose item was corrected after it was shown. `assay sample` writes"
    " those answers again.": template(
        "Left out: {outdated:,} of the labels, whose item was corrected after it was shown."
    ),
    'Left out, as only "{own}" has them: {models}. --pair A=B compares unlike names.': template(
        'Left out, as only "{own}" has them: {models}.'
    ),
    "Matrix: there are too many cells for one response. Choose some models with --model.": template(
        "Domain × capability: there are too many cells to show."
    ),
    "No price for {who}. A model without one is off the frontier{limit}. Set input_price and output_price in "
    "assay.toml for a model that the run asks, or use `assay portfolio --price MODEL=P`.": template(
        "No price for {who}. A model without one is left out of comparisons by price{limit}."
    ),
    "Not known to be a random sample: {chosen:,} of the {labelled:,} labels. The figures describe the "
    "labelled answers, and may not hold for the rest. `assay sample` draws a sample for which they do.": template(
        "Not known to be a random sample: {chosen:,} of the {labelled:,} labels. The figures describe the "
        "labelled answers, and may not hold for the rest. Review draws a sample for which they do."
    ),
    "Of the {labelled:,} labels, `assay label` stored {stored:,}. The rest came with the replies.": template(
        "Of the {labelled:,} labels, {stored:,} were given in Assay. The rest came with the replies."
    ),
    'Only a model can mark a rubric, and the judge "{judge}" is none. Items with a rubric: {count}. Name a '
    "model as the judge, as in --judge deepseek/deepseek-flash.": template(
        'Only a model can mark a rubric, and the judge "{judge}" is none. Items with a rubric: {count}.'
    ),
    "Outside the random sample: {outside:,} of the labels. `assay audit` uses them, but they correct a "
    "model's score only if all of its answers are labelled.": template(
        "Outside the random sample: {outside:,} of the labels. Compare uses them, but they correct a model's "
        "score only if all of its answers are labelled."
    ),
    "Sampling stopped because none of the answers so far is settled as right or wrong, so more calls would "
    "show nothing. If they are undecided, run the same command with a --judge that can grade them.": template(
        "Sampling stopped because none of the answers so far is settled as right or wrong, so more calls would "
        "show nothing. If they are undecided, they need another judge."
    ),
    'The model behind "{model}" has changed: its reused replies came from {old}{new}. Its score mixes them. A'
    " new run without --reuse would not.": template(
        'The model behind "{model}" has changed: its reused replies came from {old}{new}. Its score mixes them.'
    ),
    "The run stopped at its budget: {spent} of {budget} is spent. Every reply is kept. Run the same command "
    "with a higher --budget to go on.": template(
        "The run stopped at its budget: {spent} of {budget} is spent. Every reply is kept. It can go on with a "
        "higher budget."
    ),
    "Neither the best overall nor on the frontier, since {low_coverage}: {frame}. No lead is real while "
    "unsettled answers could put such a model ahead.": template(
        "Not picked, by score or by price, since {low_coverage}: {frame}. No lead is real while unsettled answers "
        "could put such a model ahead."
    ),
    "A score from a sample of under {min_sampled} items is neither picked nor on the frontier. The frontier takes "
    "the estimates as they are, so another sample may change it.": template(
        "A score from a sample of under {min_sampled} items is not picked, by score or by price. Prices are set "
        "against the estimates as they are, so another sample may change which is best for its price."
    ),
    'The run "{run}" has no replies to label yet. `assay status` shows how far it is.': template(
        'The run "{run}" has no replies to label yet.'
    ),
    'The run "{run}" has no model "{model}". `assay status` lists its models.': template(
        'The run "{run}" has no model "{model}".'
    ),
    'The run "{run}" has no item "{item_id}". Use the item_id that `assay export` gives.': template(
        'The run "{run}" has no item "{item_id}".'
    ),
    'The run "{run}" has no grading "{name}". Choose --against from: {choices}.': template(
        'The run "{run}" has no grading "{name}". It has: {choices}.'
    ),
    'The run "{run}" has several gradings. Choose --against from: {choices}.': template(
        'The run "{run}" has several gradings. Choose one of: {choices}.'
    ),
    '"{name}" is the grading under audit. Change --grading, or choose --against from: {choices}.': template(
        '"{name}" cannot be compared with itself. Choose one of: {choices}.'
    ),
    'There is no run named "{name}". `assay runs` lists them.': template('There is no run named "{name}".'),
    "The samples were drawn in different orders, so they share few items. Give both runs the same --seed.": template(
        "The samples were drawn in different orders, so they share few items."
    ),
    "`assay set-aside list` shows what could not be handled; if it shows nothing, check that every service is"
    " running. Then use `assay set-aside retry`, or run the same command again.": template(
        "Whoever runs the server can see what could not be handled, and have it tried again."
    ),
    "draw answers to label with `assay sample` and store the labels with `assay label`": template(
        "label a sample in Review"
    ),
    "{run}, and it has no other grading. Add one with `assay rejudge --shadow`, or {how_to_label}.": template(
        "{run}, and it has no other grading. Have another judge grade it, or {how_to_label}."
    ),
    "it takes 30 labels of a model's random sample, counted up to the first answer without one. `assay "
    "sample` writes the answers that still need a label": template(
        "it takes 30 labels of a model's random sample, counted up to the first answer without one. Review has "
        "the answers that still need a label"
    ),
    "{count:,} of {total:,} replies were cut off before an answer and count as not correct. A higher "
    "--max-tokens may raise the score": template(
        "{count:,} of {total:,} replies were cut off before an answer and count as not correct. Allowing longer "
        "replies may raise the score"
    ),
    "the provider's own limit cut off {replies:,} of the replies, which are unsettled. Set --max-tokens, "
    "within what the model and its context window allow, and run again under a new --name": template(
        "the provider's own limit cut off {replies:,} of the replies, which are unsettled. It takes a new run "
        "that allows longer replies"
    ),
    "{reason}, and {missed}. A higher --adaptive goes on from here": template(
        "{reason}, and {missed}. A larger sample can go on from here"
    ),
    "{total:,} of the replies are reused from other runs and cost nothing: {sources}. The oldest is from "
    "{oldest} UTC. To ask the models again, start a new run without --reuse.": template(
        "{total:,} of the replies are reused from other runs and cost nothing: {sources}. The oldest is from "
        "{oldest} UTC."
    ),
    "Rank stability and anisotropy: withheld, since sampling noise would inflate both, and most for the "
    "models asked least. Extend the run to a full one.": template(
        "Rank stability: withheld, since sampling noise would inflate it. It takes a full run."
    ),
    "Rank stability and anisotropy: they need two or more domains.": template(
        "Rank stability: it needs two or more domains."
    ),
    "Rank stability and anisotropy of {models}: some domain has no settled answer.": template(
        "Rank stability of {models}: some domain has no settled answer."
    ),
    "Rank stability and anisotropy of {models}: withheld, since sampling noise would inflate both.": template(
        "Rank stability of {models}: withheld, since sampling noise would inflate it."
    ),
    "Stored, but not as overrides: {spared:,} of the labels, which contradict an override that has its "
    'own reason. For one, {author} says {outcome}: "{reason}" `assay override` replaces one.': template(
        "Stored, but not as overrides: {spared:,} of the labels, which contradict an override that has its "
        'own reason. For one, {author} says {outcome}: "{reason}"'
    ),
    "The key {key} changes how many answers the prompt of the item {id} asks for, so its replies do not "
    "fit it. Correct the file, and run it under another --name.": template(
        "The key {key} changes how many answers the prompt of the item {id} asks for, so its replies do not "
        "fit it. Correct the file, and start a new run."
    ),
    "The whole reply is in the reasoning field, and it was not cut off. The server's reasoning parser "
    "probably does not suit the model: change or remove it (in vLLM, --reasoning-parser), then ask again.": template(
        "The whole reply is in the reasoning field, and it was not cut off. The server's reasoning parser "
        "probably does not suit the model: change or remove it, then ask again."
    ),
    "A board has the primary grading of each run. Leave --grading out.": template(
        "A board has the primary grading of each run."
    ),
    "The profiles of {count:,} models do not fit one response. Choose some with --model.": template(
        "The profiles of {count:,} models do not fit one response."
    ),
    "The run is sampled. Difficulty, discrimination and their counts are only for the {count:,} of "
    "{total:,} items that all of these models were asked, since those asked more are no random choice of "
    "models. Choosing only them with --model covers more items. A key is checked by whichever were asked.": template(
        "The run is sampled. Difficulty, discrimination and their counts are only for the {count:,} of "
        "{total:,} items that all of these models were asked, since those asked more are no random choice of "
        "models. A key is checked by whichever were asked."
    ),
    'The runs "{side}" and "{other}" have no model of the same name. Say which to compare with --pair '
    "A=B: A from {models}, and B from {other_models}.": template(
        'The runs "{side}" and "{other}" have no model of the same name. One has {models}, and the other '
        "{other_models}."
    ),
    "To start a board, give runs a --suite, and list suites under [boards.NAME] in assay.toml.": template(
        "Whoever runs the server can start a board."
    ),
}
"""The page's template for each of the terminal's. It may use any of the same arguments."""


def on_page(text: str, *, whole: bool = False) -> str:
    """Empty if it is for the terminal alone. With `whole`, a list that ends in "and 3 more" names them."""
    if not isinstance(text, Text):
        return text
    if text.topic == Topic.TERMINAL:
        return ""
    if not text.arguments:
        return REWORDED.get(text.id, text)
    arguments = {name: on_page(value, whole=whole) for name, value in text.arguments.items()}
    if whole and arguments.get("unnamed"):
        return msg("{first}, {others}", first=arguments["names"], others=arguments["unnamed"])
    return msg(REWORDED.get(text.id, text.id), **arguments)


def wording(text: str) -> dict[str, Any]:
    """What `notes.js` keeps of a text: each language, and its `topic` and `whole` form if it has them."""

    def in_both(one: str) -> dict[str, Any]:
        return {"en": one, "zh": translate(one, "zh")}

    short, whole = on_page(text), on_page(text, whole=True)
    extras = {"topic": getattr(text, "topic", ""), "whole": whole != short and in_both(whole)}
    return in_both(short) | {name: value for name, value in extras.items() if value}


def translations(*responses: Message) -> list[tuple[str, dict[str, Any]]]:
    """The wording of each text in the responses that the page does not show just as it was sent."""
    pairs = ((text, wording(text)) for text in texts_in(*responses))
    return [(text, said) for text, said in pairs if said != {"en": text, "zh": text}]
