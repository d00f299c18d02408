"""One turn of a support agent, with plain HTTP and OpenTelemetry's own exporter.

    pip install openai httpx opentelemetry-sdk opentelemetry-exporter-otlp-proto-http openinference-instrumentation-openai
    python agent.py "Do you wrap presents?"

It needs DARWIN_URL, DARWIN_API_KEY, OPENAI_MODEL and OPENAI_API_KEY, and takes OPENAI_BASE_URL.
"""

import json
import os
import re
import sys
import uuid

import httpx
from openai import OpenAI
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

KEY = os.environ["DARWIN_API_KEY"]
# A key is dwn_<team>_<secret>.
TEAM = f"{os.environ['DARWIN_URL'].rstrip('/')}/v1/teams/{KEY.split('_')[1]}"
HEADERS = {"Authorization": f"Bearer {KEY}"}
FALLBACK = "You answer the customers of {{shop}}. Be brief, and promise nothing."

darwin = httpx.Client(base_url=TEAM, headers=HEADERS, timeout=2)

# Each message takes two attributes or more, so the default of 128 would cut a long chat.
tracing = TracerProvider(
    resource=Resource.create({"service.name": "support-agent"}),
    span_limits=SpanLimits(max_span_attributes=4096),
)
tracing.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{TEAM}/otlp/v1/traces", headers=HEADERS)))
OpenAIInstrumentor().instrument(tracer_provider=tracing)


def skill(name, session, variables):
    """Gives the filled text, and the attributes for its trace."""
    attributes = {"session.id": session}
    try:
        served = darwin.get(f"/skills/{name}/text", params={"session": session}).raise_for_status().json()
        template = served["text"]
        attributes["darwin.skill"] = name
        attributes["darwin.version"] = served["version"]
        attributes["darwin.variables"] = json.dumps(variables)
    except httpx.HTTPError as error:
        print(f"Darwin: using the fallback. {error}", file=sys.stderr)
        template = FALLBACK
    return re.sub(r"\{\{ *([A-Za-z_]\w*) *\}\}", lambda found: variables[found[1]], template), attributes


def answer(session, message):
    """Gives the reply, and its trace's id."""
    system, attributes = skill("support", session, {"shop": "Fern & Kettle", "plan": "free"})
    with tracing.get_tracer("support-agent").start_as_current_span("turn", attributes=attributes) as span:
        completion = OpenAI().chat.completions.create(
            model=os.environ["OPENAI_MODEL"],
            messages=[{"role": "system", "content": system}, {"role": "user", "content": message}],
        )
        return completion.choices[0].message.content, f"{span.get_span_context().trace_id:032x}"


if __name__ == "__main__":
    reply, trace = answer(str(uuid.uuid4()), sys.argv[1])
    print(reply)
    score = 1 if input("Did that help? [y/n] ").lower().startswith("y") else 0
    comment = input("Any comment? ")
    darwin.post("/feedback", json={"trace": trace, "score": score, "comment": comment}).raise_for_status()
    print(f"Sent, for the trace {trace}.")
