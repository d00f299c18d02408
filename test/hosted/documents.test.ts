import { expect, test, vi } from "vitest";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedService } from "../support/hosted.js";
import { scriptedModel } from "../support/scripted-model.js";
import { FACT_FILES, FACTS, QUESTION, researcher } from "../support/scripted-researcher.js";
import { workspace } from "../support/workspace.js";

const HOMES = {
  async service() {
    const server = await hostedService();
    server.model.agent = researcher();
    return server.addTeam();
  },
  folder: async () => folderDashboard(workspace({}, (await scriptedModel({ agent: researcher() })).env), "--no-open"),
};

test.each(Object.keys(HOMES))(
  "on a %s, added documents are researched, cited at their passage, and removed",
  async (home) => {
    const { call, get } = await HOMES[home]();
    const add = async (body) => (await call("POST", "/documents", body)).body;
    for (const [name, text] of Object.entries(FACT_FILES))
      await add({ name: name.replace(/.*\//, ""), text: `${text}\n\nThe end.` });
    expect((await add({ name: "battery.md", text: "Other." })).detail).toMatch(/already/);
    expect((await add({ name: "a.docx", text: "A." })).detail).toMatch(/ends in .md/);
    expect((await add({ name: "a.pdf", pdf: "AAAA" })).detail).toBe("a.pdf is not a PDF.");
    expect((await get("/research-sources")).hasWeb).toBe(false);

    const { id } = (await call("POST", "/research", { question: QUESTION })).body;
    await vi.waitUntil(async () => (await get(`/research/${id}`)).state !== "running", { timeout: 60_000 });
    const { source } = (await get(`/research/${id}`)).brief.claims.find(({ text }) => text === FACTS.battery);
    await call("DELETE", "/documents/battery.md");
    expect((await get("/documents")).items.map(({ name }) => name)).not.toContain("battery.md");
    expect((await get(`/research/${id}/passages?${new URLSearchParams({ source })}`)).passages).toMatchObject([
      { quote: FACTS.battery, after: expect.stringContaining("The end.") },
    ]);

    expect((await call("DELETE", `/research/${id}`)).status).toBe(200);
    expect((await get("/research")).items).toEqual([]);
    expect((await get("/workspace")).items.filter(({ path }) => path.startsWith("reports/research"))).toEqual([]);
  },
);

test("a logged-in folder is told that its docs/ are not read", async () => {
  const team = await HOMES.service();
  const { stderr } = await team.folder({ "docs/ferry.md": FACTS.battery }).darwin("research", QUESTION);
  expect(stderr).toContain("--sources docs");
});
