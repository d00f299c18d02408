import type { Command } from "commander";
import { ROUTES } from "#api/routes/index";
import { NotFoundError } from "#core/base";
import { INSPECTABLE_KINDS, inspect, inspectTranscript } from "#core/jobs/report";
import type { TrialReport } from "#core/trials";
import { readTranscriptFile } from "#local/transcripts/index";
import { settingsIn } from "#local/working-copy/read-folder";
import { findRoot } from "#local/working-copy/working-copy";
import { historyOf } from "../connection/calls.js";
import { filesBeside, findFile, readGivenFile } from "../session/find-file.js";
import { type Session, wholeNumber } from "../session/session.js";
import { historyView, inspectView, statusView } from "../views/look.js";
import { trialView } from "../views/trial.js";
import { whyView } from "../views/why.js";
import { statusOf } from "./guard.js";
import { isOtlpFile, readOtlpFile } from "./otlp-file.js";

export function addLookCommands(program: Command, session: Session): void {
  program
    .command("status")
    .description("each skill's score and state, and what waits for you")
    .action(async () => session.print(await statusOf(session), statusView));

  program
    .command("history")
    .description("past trials, promotions and rollbacks, newest first")
    .argument("[skill]", "only this skill's")
    .option("--skill <name>", "only this skill's")
    .option("--limit <n>", "how many trials", wholeNumber, 20)
    .action(async (name: string | undefined, { skill, limit }: { skill?: string; limit: number }) =>
      session.print(await session.connect((team) => historyOf(team, name ?? skill, limit)), historyView),
    );

  program
    .command("diff")
    .description("an edit, with the corrections behind it and its scores")
    .argument("[target]", "a trial's id, or a skill for its latest (default: the latest of all)")
    .action(async (id: string | undefined) =>
      session.print(
        await (id === undefined ? latestEdit(session) : session.call(ROUTES.getTrial, { params: { id } })),
        trialView,
      ),
    );

  program
    .command("why")
    .description("the chain from a correction to its rule and its edit, and whether the mistake came back")
    .argument("<id>", "of a correction, a proposal, a rule or a trial; or a skill, for its latest edit")
    .action(async (id: string) => session.print(await session.call(ROUTES.explain, { params: { id } }), whyView));

  program
    .command("inspect")
    .description("what Darwin reads in a file; changes nothing")
    .argument("<file>", "a log, skill, checklist, file of cases or transcript")
    .option("--kind <kind>", `${INSPECTABLE_KINDS.join(", ")} (default: by the file's name or content)`)
    .action(async (file: string, { kind }: { kind?: string }) => {
      const { path } = await findFile(session, file);
      const { encoding } = await settingsIn(session, await findRoot(session.folder));
      const isTranscript = kind === undefined ? /\.jsonl$/i.test(file) : kind === "trace";
      const content = async (): Promise<Buffer> => (await readGivenFile(session, file)).content;
      const isOtlp = (kind ?? "trace") === "trace" && (await isOtlpFile(path));
      const read =
        isOtlp || isTranscript
          ? inspectTranscript(isOtlp ? readOtlpFile(await content(), file) : await readTranscriptFile(path))
          : inspect(file, await content(), kind, { codePage: encoding, readBeside: filesBeside(path) });
      session.print(read, inspectView);
    });
}

async function latestEdit(session: Session): Promise<TrialReport> {
  const [trial] = (await session.call(ROUTES.listTrials, { query: { withEdit: "true", limit: 1 } })).items;
  if (trial === undefined) throw new NotFoundError('No edit has been proposed yet. "darwin run" proposes them.');
  return trial;
}
