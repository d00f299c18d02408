"""Aims schemathesis at the seeded teams: it adds keys, real ids and signatures, and counts the answers."""

import atexit
import base64
import hashlib
import hmac
import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import urlencode

import schemathesis

SEEDED = json.loads(Path("seeded.json").read_text())
# On the busy team these would lock the run out, pause it, make its signatures wrong, or leave it no skill.
UNSETTLING = {"changeTeam", "rotateKey", "revokeKey", "setWebhookSecret", "removeWebhook", "removeSkill"}
REAL_SHARE = 0.8
# Past every limit of the API's own. A longer URL is refused by Node or API Gateway, and never reaches Darwin.
LONGEST_QUERY_VALUE = 1000

chance = random.Random(SEEDED["seed"])
statuses = defaultdict(Counter)
atexit.register(lambda: Path("statuses.json").write_text(json.dumps(statuses)))


def name_of(case):
    return case.operation.definition.raw.get("operationId")


def team_of(case):
    if name_of(case) == "deleteTeam":
        return SEEDED["doomed"][0]
    return SEEDED["changing" if name_of(case) in UNSETTLING else "busy"]


@schemathesis.auth(refresh_interval=None)
class TeamKey:
    def get(self, case, context):
        return team_of(case)["apiKey"]

    def set(self, case, key, context):
        if case.operation.definition.raw["security"]:
            case.headers["Authorization"] = f"Bearer {key}"


@schemathesis.hook
def before_load_schema(context, document):
    loosen_tuples(document)
    add_mcp(document)


def loosen_tuples(node):
    """This release of schemathesis rewrites a response's prefixItems into a form that it then refuses."""
    if isinstance(node, dict) and "prefixItems" in node:
        node["items"] = {"anyOf": node.pop("prefixItems")}
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        loosen_tuples(child)


def add_mcp(document):
    """/mcp describes itself, in tools/list and not in the document."""
    calls = [
        record(name={"const": tool["name"]}, arguments={k: v for k, v in tool["inputSchema"].items() if k != "$schema"})
        for tool in SEEDED["tools"]
    ]
    message = record(jsonrpc={"const": "2.0"}, id={"const": 1}, method={"const": "tools/call"}, params={"anyOf": calls})
    document["paths"]["/mcp"] = {
        "post": {
            "operationId": "mcp",
            "security": [{"key": []}],
            "requestBody": {"required": True, "content": {"application/json": {"schema": message}}},
            "responses": {"default": {"description": "A JSON-RPC answer, or a refusal"}},
        }
    }


def record(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


@schemathesis.hook
def before_call(context, case, kwargs):
    team, parts = team_of(case), case.operation.path.split("/")
    for before, part in zip(parts, parts[1:]):
        if part == "{team}":
            case.path_parameters["team"] = team["name"]
        elif part.startswith("{"):
            is_own_key = before == "keys" and case.path_parameters.get("name") == "admin"
            if is_own_key or chance.random() < REAL_SHARE:
                case.path_parameters[part[1:-1]] = chance.choice(SEEDED["ids"][before])
    # A real value could mend a request that is meant to be wrong.
    if case.meta and case.meta.generation.mode.is_positive:
        for part in ("body", "query"):
            if (real := with_real_values(getattr(case, part))) != getattr(case, part):
                setattr(case, part, real)
        if name_of(case) == "deleteTeam" and len(SEEDED["doomed"]) > 1:
            case.query["confirm"] = team["name"]
    for name, value in case.query.items():
        if isinstance(value, str) and len(value) > LONGEST_QUERY_VALUE:
            case.query[name] = value[:LONGEST_QUERY_VALUE]
    if name_of(case) in FINISHERS:
        kwargs["auth"] = FINISHERS[name_of(case)]


def with_real_values(value, field=None):
    if isinstance(value, dict):
        return {name: with_real_values(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [with_real_values(each, field) for each in value]
    if isinstance(value, str) and field in SEEDED["fields"] and chance.random() < REAL_SHARE:
        return chance.choice(SEEDED["fields"][field])
    return value


@schemathesis.hook
def after_call(context, case, response):
    if case.method.upper() == case.operation.method.upper():
        statuses[case.operation.label][response.status_code] += 1
    else:
        statuses["other methods"][response.status_code] += 1
    if name_of(case) == "deleteTeam" and response.status_code == 202:
        SEEDED["doomed"].pop(0)


# These finish a request whose bytes are known.


def bytes_of(request):
    return request.body.encode() if isinstance(request.body, str) else request.body or b""


def fill(request, headers):
    """A header that was left out on purpose stays out."""
    request.headers.update({name: value for name, value in headers.items() if name in request.headers})
    return request


def wrap_command(request, wrap):
    """The document leaves these bodies to their senders, so what was generated mostly goes where the command does."""
    if chance.random() < REAL_SHARE:
        request.body = wrap(f"{chance.choice(SEEDED['ids']['skills'])}: {bytes_of(request).decode(errors='replace')}")
        request.prepare_content_length(request.body)


def sign_standard(request):
    key, now = base64.b64decode(SEEDED["secrets"]["standard"].removeprefix("whsec_")), str(int(time.time()))
    message = f"msg_{chance.randrange(1000)}"
    signature = base64.b64encode(hmac.digest(key, f"{message}.{now}.".encode() + bytes_of(request), "sha256")).decode()
    return fill(request, {"webhook-id": message, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"})


def sign_github(request):
    author = {"author_association": chance.choice(["MEMBER", "NONE"])}
    wrap_command(request, lambda text: json.dumps({"action": "created", "comment": {"body": f"/darwin {text}", **author}}))
    signature = hmac.digest(SEEDED["secrets"]["github"].encode(), bytes_of(request), "sha256").hex()
    return fill(request, {"x-github-event": "issue_comment", "x-hub-signature-256": f"sha256={signature}"})


def sign_slack(request):
    wrap_command(request, lambda text: urlencode({"text": text}))
    now = str(int(time.time()))
    signature = hmac.digest(SEEDED["secrets"]["slack"].encode(), f"v0:{now}:".encode() + bytes_of(request), "sha256")
    return fill(request, {"x-slack-request-timestamp": now, "x-slack-signature": f"v0={signature.hex()}"})


def name_by_hash(request):
    if chance.random() < REAL_SHARE:
        request.url = f"{request.url.rpartition('/')[0]}/{hashlib.sha256(bytes_of(request)).hexdigest()}"
    return request


def send_spans(request):
    """The document leaves these bodies to OTLP, so what was generated mostly goes where a user's words do."""
    if request.headers.get("Content-Type") == "application/json" and chance.random() < REAL_SHARE:
        said = [{"role": "user", "parts": [{"type": "text", "content": bytes_of(request).decode(errors="replace")}]}]
        attributes = [{"key": "gen_ai.input.messages", "value": {"stringValue": json.dumps(said)}}]
        items = [{"traceId": chance.randbytes(16).hex(), "spanId": chance.randbytes(8).hex(), "attributes": attributes}]
        spans, logs = [{"scopeSpans": [{"spans": items}]}], [{"scopeLogs": [{"logRecords": items}]}]
        request.body = json.dumps({"resourceSpans": spans, "resourceLogs": logs})
        request.prepare_content_length(request.body)
    return request


def accept_as_mcp(request):
    request.headers["Accept"] = "application/json, text/event-stream"
    return request


FINISHERS = {
    "standardWebhook": sign_standard,
    "githubWebhook": sign_github,
    "slackWebhook": sign_slack,
    "upload": name_by_hash,
    "addSpans": send_spans,
    "addLogs": send_spans,
    "addLangfuseSpans": send_spans,
    "mcp": accept_as_mcp,
}
