import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CURRENT_MODELS } from "#models/current";
import { workspace } from "../support/workspace.js";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];

const prose = (path) => readFileSync(path, "utf8").replace(/```[\s\S]*?```/g, "");
const anchorsIn = (path) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads somewhere, and every page is linked to", () => {
  const links = PAGES.flatMap((page) =>
    [
      ...prose(page)
        .replace(/`[^`\n]*`/g, "x")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].map(([link, file, anchor]) => ({
      where: `${page}: ${link}`,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor)),
  );
  expect(broken.map(({ where }) => where)).toEqual([]);
  expect(PAGES.filter((page) => !links.some(({ target }) => target === page))).toEqual(["README.md"]);
});

test("the manual, cdk.json and darwin init name no hosted model but the current ones", async () => {
  const ws = workspace();
  await ws.darwin("init", "--no-protocol");
  const texts = [ws.read("darwin.yaml"), ...["cdk.json", ...PAGES].map((path) => readFileSync(path, "utf8"))];
  const named = texts.flatMap((text) => text.match(/\b(?:anthropic|bedrock|openai):(?!Invoke)[a-z][\w.:-]*\w/g) ?? []);
  expect(new Set(named)).toEqual(new Set(Object.values(CURRENT_MODELS)));
  expect(JSON.parse(texts[1]).context.darwin.model).toBe(CURRENT_MODELS.bedrock);
});
