import type { ReactNode } from "react";
import { Link } from "react-router";
import { useSession } from "../../api/queries.js";

const CONNECT = "darwin connect claude-code";

export function HowToConnect(): ReactNode {
  const { team, home } = useSession();
  const server = new URL(".", location.href).href.replace(/\/$/, "");
  return (
    <details className="how">
      <summary>How to connect</summary>
      <p>
        For a coding agent, run this in the project's folder. In place of <code>claude-code</code> you can name{" "}
        <code>codex</code> or another agent.
        {home === "service" && " The last option shares its chats with the team, so that they are checked here."}
      </p>
      <pre>{home === "service" ? `darwin login ${server}\n${CONNECT} --share-traces` : CONNECT}</pre>
      {home === "service" && (
        <>
          <p>
            For an application, make an agent's key in <Link to="/settings">Settings</Link>, and send its OpenTelemetry
            traces here.
          </p>
          <pre>{`OTEL_EXPORTER_OTLP_ENDPOINT=${server}/v1/teams/${team}/otlp\nOTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20YOUR_KEY`}</pre>
        </>
      )}
    </details>
  );
}
