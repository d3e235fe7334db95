"""Record a model's replies to the bundled sample from an OpenAI-compatible endpoint.

Replies are appended as they arrive, so the same command again asks only what is missing.
"""

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path

import aiohttp

from assay.domain.vocabulary import ItemType
from assay.errors import AssayError, UnavailableError
from assay.prompts import prompt_for
from assay.prompts.custom import read_custom, with_custom
from assay.readers import read_items
from assay.sample import items_path, recorded_path
from assay.v1.domain_pb2 import Item


def recorded_ids(path: Path, model: str) -> set[str]:
    rows = map(json.loads, path.read_bytes().splitlines() if path.exists() else [])
    return {row["id"] for row in rows if row["model"] == model}


async def ask(session: aiohttp.ClientSession, args: argparse.Namespace, item: Item, prompt: str) -> dict[str, str]:
    url = f"{args.base_url.rstrip('/')}/chat/completions"
    body = {
        "model": args.model,
        "messages": [{"role": "user", "content": prompt}],
        "temperature": 0,
        "max_tokens": args.max_tokens * (2 if item.type in (ItemType.REASONING, ItemType.TOOL_CALL) else 1),
    }
    try:
        async with session.post(url, json=body, raise_for_status=True) as response:
            choice = (await response.json())["choices"][0]
        reply, finish_reason = choice["message"]["content"] or "", choice["finish_reason"]
    except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError) as error:
        raise UnavailableError(
            f"{url} gave no chat reply to item {item.id} ({type(error).__name__}: {error}). "
            "Check the server and run the command again; earlier replies are kept."
        ) from error
    return {"id": item.id, "model": args.model, "reply": reply, "finish_reason": finish_reason}


async def record(args: argparse.Namespace) -> None:
    done = recorded_ids(args.output, args.model)
    templates = with_custom(read_custom(args.prompts) if args.prompts else {})
    asked = [(item, prompt_for(item, templates)) for item in read_items([args.items]) if item.id not in done]
    # Prompts that begin alike go together, so that a server can reuse its work on their instructions.
    missing = iter(sorted(asked, key=lambda pair: pair[1]))
    key = os.environ.get(args.api_key_env, "")

    async def work(session: aiohttp.ClientSession) -> None:
        for item, prompt in missing:
            row = await ask(session, args, item, prompt)
            with args.output.open("a", encoding="utf-8") as output:
                output.write(json.dumps(row, ensure_ascii=False) + "\n")

    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {key}"} if key else {}) as session:
        # One worker's failure must not drop the replies that the others are waiting for.
        ends = await asyncio.gather(*(work(session) for _ in range(args.concurrency)), return_exceptions=True)
    for end in ends:
        if end is not None:
            raise end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", required=True, help="such as http://127.0.0.1:8000/v1")
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-key-env", default="", help="the variable that holds the key, if one is needed")
    parser.add_argument("--max-tokens", type=int, default=64, help="doubled for reasoning items and tool calls")
    parser.add_argument("--items", type=Path, default=items_path())
    parser.add_argument("--prompts", type=Path, help="templates to try in place of the built-in ones")
    parser.add_argument("--concurrency", type=int, default=1)
    parser.add_argument("--output", type=Path, default=recorded_path())
    args = parser.parse_args()
    if args.output == recorded_path() and (args.prompts or args.items != items_path()):
        parser.error("--items and --prompts need an --output, as the bundled file holds only the sample's replies")
    if args.concurrency < 1:
        parser.error("--concurrency must be at least 1")
    try:
        asyncio.run(record(args))
    except AssayError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
