#!/usr/bin/env python3
"""Send a server random edits, completions, hovers and cancellations over many documents.

    PYTHONPATH=tests/support python benchmarks/soak_test.py [--operations 200000] [--documents 50] -- seqassist serve

Several requests are in flight at a time. The test fails unless each gets exactly one response that is a result or a
cancellation, the server's copy of every document is correct at the end, and memory does not grow after the first
quarter. It reads /proc, so it runs only on Linux.
"""

import argparse
import random
import time
from collections import Counter
from typing import NamedTuple

from lsp_client import Client
from reference_text import ReferenceText

LANGUAGE_IDS = ["markdown", "python", "plaintext", "rust", "restructuredtext"]
WEIGHT_BY_OPERATION = {
    "edit": 70,
    "inlineCompletion": 15,
    "completion": 1,
    "hover": 6,
    "cancel": 7.5,
    "switch": 0.45,
    "reopen": 0.05,
}
REQUEST_CANCELLED_CODE = -32800
MAX_MEMORY_GROWTH_RATIO = 0.1
MEMORY_SAMPLE_COUNT = 20


class SoakResult(NamedTuple):
    """The count of each operation and kind of response, and the server's resident memory at equal intervals."""

    event_counts: Counter[str]
    memory_megabytes: list[float]


def run_soak_test(client: Client, operations: int, count: int, seed: int = 0) -> SoakResult:
    """Perform `operations` random operations on `count` documents through `client`, and check every response."""
    rng = random.Random(seed)
    event_counts = Counter()
    pending_ids = set()
    memory_megabytes = []
    documents = [ReferenceText(f"untitled:{number}", "utf-16", rng) for number in range(count)]

    def open_document(document: ReferenceText) -> None:
        item = {"uri": document.uri, "languageId": rng.choice(LANGUAGE_IDS), "version": 0, "text": document.text}
        client.notify("textDocument/didOpen", textDocument=item)

    def read_responses(max_pending_count: int) -> None:
        while len(pending_ids) > max_pending_count:
            response = client.read_response()
            pending_ids.remove(response["id"])
            if "error" in response:
                assert response["error"]["code"] == REQUEST_CANCELLED_CODE, response
                event_counts["cancelled"] += 1
            else:
                result = response.get("result")
                event_counts["filled" if result and result.get("items", True) else "empty"] += 1

    for document in documents:
        open_document(document)
    last_request_id = 0
    schedule = rng.choices(list(WEIGHT_BY_OPERATION), list(WEIGHT_BY_OPERATION.values()), k=operations)
    for version, operation in enumerate(schedule, 1):
        event_counts[operation] += 1
        identifier = {"uri": document.uri, "version": version}
        if operation == "edit":
            client.notify(
                "textDocument/didChange", textDocument=identifier, contentChanges=[document.apply_random_change(2000)]
            )
        elif operation == "cancel":
            client.notify("$/cancelRequest", id=last_request_id)
        elif operation == "switch":
            document = rng.choice(documents)
        elif operation == "reopen":
            client.notify("textDocument/didClose", textDocument=identifier)
            open_document(document)
        else:
            position = document.get_position(document.offset())
            last_request_id = client.send_request(
                f"textDocument/{operation}", textDocument=identifier, position=position, context={"triggerKind": 2}
            )
            pending_ids.add(last_request_id)
            read_responses(rng.choice([0, 2, 4, 8, 8, 8, 8, 8]))
        if version % (operations // MEMORY_SAMPLE_COUNT) == 0:
            memory_megabytes.append(client.get_memory_megabytes("VmRSS"))
    read_responses(0)
    for document in documents:
        request_id = client.send_request("seqassist/checksum", uri=document.uri)
        assert client.read_response() == {"jsonrpc": "2.0", "id": request_id, "result": document.compute_checksum()}
    assert not client.messages, client.messages
    return SoakResult(event_counts, memory_megabytes)


def main() -> None:
    """Run the soak test against the server on the command line, and check its memory growth."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", nargs="+", help="the server command, after --")
    parser.add_argument("--operations", type=int, default=200_000)
    parser.add_argument("--documents", type=int, default=50)
    args = parser.parse_args()
    start_time = time.perf_counter()
    with Client(args.command) as client:
        event_counts, samples = run_soak_test(client, args.operations, args.documents)
    print(dict(event_counts), f"in {time.perf_counter() - start_time:.0f} s")
    print("MB:", *(f"{megabytes:.0f}" for megabytes in samples))
    warmup_count = MEMORY_SAMPLE_COUNT // 4
    limit_megabytes = (1 + MAX_MEMORY_GROWTH_RATIO) * max(samples[:warmup_count])
    assert max(samples[warmup_count:]) <= limit_megabytes, f"resident memory exceeded {limit_megabytes:.0f} MB"


if __name__ == "__main__":
    main()
