"""Runs gepa.optimize with its defaults. Reads the job as JSON on standard input, and prints the best skill as JSON."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import gepa
from gepa.adapters.default_adapter.default_adapter import ChatMessage, DefaultDataInst, EvaluationResult
from gepa.core.callbacks import ValsetEvaluatedEvent

job = json.load(sys.stdin)
loopback = build_opener(ProxyHandler({}))
assertions = {case["prompt"]: job["checklist"] + case["assertions"] for case in job["training"] + job["validation"]}


class BudgetSpent(BaseException):
    """Not an Exception, which GEPA might catch and carry on from."""


def post(path: str, body: object) -> Any:
    request = Request(job["url"] + path, json.dumps(body).encode(), {"content-type": "application/json"})
    try:
        with loopback.open(request) as response:
            return json.load(response)
    except HTTPError as error:
        if error.code == HTTPStatus.PAYMENT_REQUIRED:
            raise BudgetSpent from error
        sys.exit(f"The server answered {error.code}.")


def chat(model: str, messages: Sequence[ChatMessage]) -> str:
    return post("/v1/chat/completions", {"model": model, "messages": messages})["choices"][0]["message"]["content"]


def evaluate(case: DefaultDataInst, reply: str) -> EvaluationResult:
    marks = post("/mark", {"assertions": assertions[case["input"]], "reply": reply})
    lines = [failure["feedback"] for failure in marks["failed"]]
    if any(job["correction"]["assertion"] in (None, failure["id"]) for failure in marks["failed"]):
        lines.append(job["correction"]["text"])
    return EvaluationResult(marks["score"], "\n".join(lines) or "It passed every check.")


def cases(side: str) -> list[DefaultDataInst]:
    return [{"input": case["prompt"], "additional_context": {}, "answer": ""} for case in job[side]]


class Best:
    """The candidate that GEPA would return if it stopped now: the first with the highest validation score."""

    def __init__(self) -> None:
        self.text: str = job["text"]
        self.score = -1.0

    def on_valset_evaluated(self, event: ValsetEvaluatedEvent) -> None:
        if event["average_score"] > self.score:
            self.text, self.score = event["candidate"]["skill"], event["average_score"]


best = Best()
# GEPA's own limit leaves out reflections and is looked at only between rounds, so the server's ends the run.
with redirect_stdout(sys.stderr), suppress(BudgetSpent):
    gepa.optimize(
        seed_candidate={"skill": job["text"]},
        trainset=cases("training"),
        valset=cases("validation"),
        task_lm=lambda messages: chat("agent", messages),
        evaluator=evaluate,
        reflection_lm=lambda prompt: chat("reflector", [{"role": "user", "content": prompt}]),
        max_metric_calls=job["budget"],
        callbacks=[best],
        seed=job["seed"],
    )
json.dump({"text": best.text}, sys.stdout)
