import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, Route, Routes, useLocation } from "react-router";
import { callSession, SESSION_KEY, SessionContext } from "../api/queries.js";
import { EditPage } from "../pages/edits/edit-page.js";
import { FitnessPage } from "../pages/fitness/fitness-page.js";
import { GuardsPage } from "../pages/guards/guards-page.js";
import { InboxPage } from "../pages/inbox/inbox-page.js";
import { CorrectionsPage } from "../pages/memory/corrections-page.js";
import { RulesPage } from "../pages/memory/rules-page.js";
import { MistakePage } from "../pages/mistakes/mistake-page.js";
import { MistakesPage } from "../pages/mistakes/mistakes-page.js";
import { BriefPage } from "../pages/research/brief-page.js";
import { ResearchPage } from "../pages/research/research-page.js";
import { RunPage } from "../pages/runs/run-page.js";
import { RunsPage } from "../pages/runs/runs-page.js";
import { SettingsPage } from "../pages/settings/settings-page.js";
import { SkillPage } from "../pages/skills/skill-page.js";
import { SkillsPage } from "../pages/skills/skills-page.js";
import { TracePage } from "../pages/traces/trace-page.js";
import { TracesPage } from "../pages/traces/traces-page.js";
import { Empty, Loaded, Page } from "../widgets/layout.js";
import { Frame } from "./frame.js";
import { SignIn } from "./sign-in.js";

export function App(): ReactNode {
  const session = useQuery({ queryKey: SESSION_KEY, queryFn: () => callSession("GET"), refetchInterval: false });
  const { pathname } = useLocation();
  return (
    <Loaded from={session}>
      {(signedIn) =>
        signedIn === null || pathname === "/sign-in" ? (
          <SignIn />
        ) : (
          <SessionContext value={signedIn}>
            <Routes>
              <Route element={<Frame />}>
                <Route index element={<MistakesPage />} />
                <Route path="mistakes/:id" element={<MistakePage />} />
                <Route path="inbox" element={<InboxPage />} />
                <Route path="edits/:id" element={<EditPage />} />
                <Route path="skills" element={<SkillsPage />} />
                <Route path="skills/:skill" element={<SkillPage />} />
                <Route path="guards" element={<GuardsPage />} />
                <Route path="traces" element={<TracesPage />} />
                <Route path="traces/:id" element={<TracePage />} />
                <Route path="corrections" element={<CorrectionsPage />} />
                <Route path="rules" element={<RulesPage />} />
                <Route path="runs" element={<RunsPage />} />
                <Route path="runs/:id" element={<RunPage />} />
                <Route path="fitness" element={<FitnessPage />} />
                <Route path="research" element={<ResearchPage />} />
                <Route path="research/:id" element={<BriefPage />} />
                <Route path="settings" element={<SettingsPage />} />
                <Route path="*" element={<NoSuchPage />} />
              </Route>
            </Routes>
          </SessionContext>
        )
      }
    </Loaded>
  );
}

function NoSuchPage(): ReactNode {
  return (
    <Page title="No such page">
      <Empty>
        Go to the <Link to="/">first page</Link>.
      </Empty>
    </Page>
  );
}
