import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/built.js";
import { serveHub } from "../support/hub.js";
import { scriptedModel } from "../support/scripted-model.js";
import { toyModelFiles } from "../support/toy-model.js";
import { scratchFolder } from "../support/workspace.js";
import { expectClientIn } from "./client.js";
import { expectExampleDashboard, install, PROMOTED, run, runExample } from "./support.js";

test("installed from a tarball, it runs and shows the example, fetches the local model's runtime on first use, and gives a CDK app the construct and an application the client", async () => {
  const packed = scratchFolder();
  const [{ filename }] = JSON.parse(await run(ROOT, "npm", ["pack", "--json", "--pack-destination", packed]));
  const darwin = await install(join(packed, filename));
  expect(await runExample(darwin, (await scriptedModel()).env)).toMatchObject(PROMOTED);
  await expectExampleDashboard(darwin);

  const env = {
    HF_ENDPOINT: (await serveHub(toyModelFiles())).url,
    DARWIN_CACHE_DIR: scratchFolder(),
    DARWIN_EDITOR_MODEL: "none",
  };
  expect(await runExample(darwin, env)).toMatchObject({ verdict: "indecisive", modelCalls: 72 });
  const project = join(darwin, "../../..");
  expect(await run(project, "node", ["-p", 'require("darwin-loop/schemas/settings.schema.json").title'])).toContain(
    "darwin.yaml",
  );
  await synthesizeOwnApp(project);
  await expectClientIn(project);
});

/** With its types, as a module and as CommonJS. The peers are linked, as installing them again would take a minute. */
async function synthesizeOwnApp(project) {
  for (const peer of ["aws-cdk-lib", "constructs"])
    symlinkSync(join(ROOT, "node_modules", peer), join(project, "node_modules", peer));
  const source = `import { App, Stack } from "aws-cdk-lib";
    import { Darwin, type DarwinProps } from "darwin-loop/cdk";
    const props: DarwinProps = { model: "none" };
    new Darwin(new Stack(new App(), "Platform"), "Darwin", props).alarmTopic.topicArn.toString();`;
  for (const kind of ["m", "c"]) {
    writeFileSync(join(project, `app.${kind}ts`), source);
    const flags = ["--strict", "--skipLibCheck", "--module", "nodenext"];
    await run(project, join(ROOT, "node_modules/.bin/tsc"), [...flags, `app.${kind}ts`]);
    await run(project, "node", [`app.${kind}js`], { CDK_OUTDIR: kind });
    expect(readFileSync(join(project, kind, "Platform.template.json"), "utf8")).toContain("sweep.handler");
  }
}
