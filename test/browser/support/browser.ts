import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export const WIDE = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

let launching: ReturnType<typeof chromium.launch> | undefined;
afterAll(async () => (await launching)?.close());

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found =
    process.env.CHROMIUM ?? NAMES.flatMap((name) => folders.map((each) => join(each, name))).find(existsSync);
  if (!found) throw new Error("The browser suite needs Chromium on PATH, or its path in CHROMIUM.");
  return found;
}

/** The test fails if the page throws, breaks its content security policy, opens an alert or asks another host. */
export async function openBrowser(url, options = {}) {
  launching ??= chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
  const context = await (await launching).newContext({
    viewport: WIDE,
    locale: "en-GB",
    timezoneId: "UTC",
    ...options,
  });
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`) && dialog.dismiss());
  // A refusal by the API, or a server that has stopped, is logged too, and is the page's to show.
  page.on(
    "console",
    (line) =>
      line.type() === "error" &&
      !/status of 4\d\d|net::ERR_(?:CONNECTION|EMPTY)/.test(line.text()) &&
      faults.push(line.text()),
  );
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, {
    button: (name) => page.getByRole("button", { name, exact: true }),
    link: (name) => page.getByRole("link", { name, exact: true }),
    card: (name) => page.locator("section", { has: page.getByRole("heading", { name }) }),
    sees: (text) => page.getByText(text).first().waitFor(),
    /** Presses the open dialog's button, and waits for the work to end. */
    async confirm(name) {
      await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
      await page.getByRole("dialog").waitFor({ state: "detached" });
    },
    async signIn(key) {
      await page.getByLabel("API key").fill(key);
      await page.keyboard.press("Enter");
      await page.getByRole("heading", { name: "Mistakes", level: 1 }).waitFor();
    },
    /** Goes to a page, and waits for all that it fetches. */
    async visit(path) {
      await page.goto("about:blank");
      await page.goto(`${new URL(url).origin}/#${path}`, { waitUntil: "networkidle" });
      await page.waitForFunction(
        () => document.querySelector("h1") && !document.querySelector(".loading, .plot:empty"),
      );
    },
  });
}

/** What axe finds, of any weight. */
export async function accessibilityFaults(page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  return violations.flatMap(({ id, impact, nodes }) =>
    nodes.map(({ html }) => `${impact} ${id}: ${html.slice(0, 200)}`),
  );
}
