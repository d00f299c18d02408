import { expect, test } from "vitest";
import { scoreOutput } from "./assertions.js";

const resultOf = (type, value, output) => scoreOutput([{ id: "a", type, value }], output)[0].result;
const CITED = "[Source: Atlas, Inc. Blog, https://atlas.example/2020/1, 2026-03-02]";

test.each([
  ["contains", "OK", "all OK", "all ok"],
  ["icontains", "OK", "all ok", "all fine"],
  ["regex", "^STATUS: (OK|FAIL)", "STATUS: OK", "Hello\nSTATUS: OK"],
  ["regex", "^(?!.*sorry)", "fine", "so sorry"],
])("%s %s and its not- form are opposites", (type, value, passing, failing) => {
  expect([passing, failing].map((output) => resultOf(type, value, output))).toEqual(["pass", "fail"]);
  expect([passing, failing].map((output) => resultOf(`not-${type}`, value, output))).toEqual(["fail", "pass"]);
});

test.each([
  ["It has 180K+ GitHub stars.", "fail", "fail"],
  ["It raised $1.5 million, up 40%.", "fail", "fail"],
  ["It has 2000 users.", "fail", "fail"],
  ["It costs $2000.", "fail", "fail"],
  ["It is a 40-person team.", "fail", "fail"],
  ["The population is 12million.", "fail", "fail"],
  [`It has 180K stars ${CITED}.`, "pass", "pass"],
  [`It has 180K stars. ${CITED}`, "pass", "pass"],
  [`It has 180K stars.\n\n${CITED}`, "pass", "pass"],
  [`It has 180K stars\nin all ${CITED}.`, "pass", "pass"],
  [`It has 180K stars ${CITED}. It has 9 forks.`, "fail", "fail"],
  [`It has 180K stars. ${CITED} It has 9 forks.`, "fail", "fail"],
  [`It has 9 forks. It has 180K stars ${CITED}.`, "fail", "fail"],
  [`- 180K stars ${CITED}\n- 9 forks`, "fail", "fail"],
  [`| Stars | Source |\n|-|-|\n| 180K | ${CITED} |`, "pass", "pass"],
  ["It has 180K stars [Source: name, URL, YYYY-MM-DD].", "fail", "fail"],
  ["It has 180K stars ([Atlas](https://atlas.example/2026-03-02)).", "pass", "fail"],
  ["According to Atlas it had 180K stars in March 2026.", "pass", "pass"],
  ["As of 2026-03-02 it has 180K stars.", "fail", "pass"],
  [
    "# Top 10\n\n1. Released v2.1.0 of GPT-4 on 3 March at 09:30, see step 2 and #41.\n2. Founded in 2019.",
    "pass",
    "pass",
  ],
  ["Open source: 45,000 stars and growing.", "fail", "fail"],
  [`Stars: 2048\nForks: 300 ${CITED}`, "fail", "fail"],
  ["It has 4,500 stars. Source: Atlas, 2026-03-01.", "pass", "pass"],
  ["It has 4,500 stars. Source: Atlas, 2026-03-01. It has 300 forks.", "fail", "fail"],
  ["Replies are sub-100ms.", "fail", "fail"],
  ["Setup takes 30min.", "fail", "fail"],
  ["Shipped 12 features.", "fail", "fail"],
  ["Top 3 findings: Python 3.12 is on Windows 11 under Apache 2.0, at 9 am, between 2024 and 2025.", "pass", "pass"],
  ["| Stars | Source |\n|-|-|\n| 180K | Atlas |", "pass", "fail"],
  ["| Stars | Source |\n|-|-|\n| 180K | |", "fail", "fail"],
  ["| Stars |\n|-|\n| 180K |\n| 9 |\n\nSource: Atlas, 2026-03-01", "pass", "pass"],
  ["It has 180K stars.[^1] It has 9 forks [2].\n\n[^1]: Atlas, 2026-03-01\n[2] Blog, March 2026", "pass", "pass"],
  ["It has 180K stars [1].", "fail", "fail"],
  ["Run `sleep 30`.\n\n```\nexit 1\n```", "pass", "pass"],
])("figures in %j: sourced %s, dated %s", (output, sourced, dated) => {
  expect(["figures-sourced", "figures-dated"].map((type) => resultOf(type, null, output))).toEqual([sourced, dated]);
});
