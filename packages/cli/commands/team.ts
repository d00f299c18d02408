import { resolve } from "node:path";
import type { Command } from "commander";
import { ROUTES } from "#api/routes/index";
import { forgetLogin, newLogin, saveLogin } from "#client/login";
import type { Decision } from "#client/sync";
import { InputError } from "#core/base";
import { plural } from "#core/text";
import { refuseIfOccupied } from "#local/files/files";
import { findRoot } from "#local/working-copy/working-copy";
import { askForSecret, askInTerminal } from "../session/ask.js";
import type { Session } from "../session/session.js";
import { askToDelete, syncView } from "../views/team.js";
import { addKeyCommands } from "./keys.js";

// The client is loaded by the commands that use it, so that the others start sooner.

export function addTeamCommands(program: Command, session: Session): void {
  const { env, signal } = session.io;

  program
    .command("login")
    .description("tie this folder to a team on a server; the everyday commands then work there")
    .argument("<url>", "the server's address")
    .option("--key <key>", "your key (default: DARWIN_API_KEY, or asked for)")
    .action(async (url: string, { key = env.DARWIN_API_KEY }: { key?: string }) => {
      const root = await findRoot(session.folder);
      const login = newLogin(url, key || (await askForSecret(session.io, "Key")));
      const { ApiClient } = await import("#client/api-client");
      const { team, you } = await new ApiClient(login, session.progress, signal).call(ROUTES.getTeam);
      await saveLogin(env, root, login);
      session.print({ url: login.url, team, ...you }, ({ name, role }) => [
        `Logged in to ${team} at ${login.url}, as ${name} (${role}).`,
        'Next: "darwin sync".',
      ]);
    });

  program
    .command("logout")
    .description("forget this folder's login, and work on its own store again")
    .action(async () =>
      session.print({ loggedOut: await forgetLogin(env, await findRoot(session.folder)) }, ({ loggedOut }) => [
        loggedOut ? "Logged out. The key itself works until it is revoked." : "This folder was not logged in.",
      ]),
    );

  program
    .command("sync")
    .description("merge this folder with its team's files, both ways, and send new outputs")
    .option("--commit", "for skills that live in git: push HEAD, and commit each promotion and revert")
    .option("--branch <name>", "with --commit: the branch that agents read (default: origin's, main or master)")
    .option("-y, --yes", "delete for the team what is missing here, without asking")
    .option("--restore", "fetch again what is missing here, and delete nothing")
    .action(async (options: { commit?: boolean; branch?: string; yes?: boolean; restore?: boolean }) => {
      const { commit, branch, yes, restore } = options;
      if (restore && (yes || commit)) throw new InputError("--restore goes with neither --yes nor --commit.");
      async function decide(paths: readonly string[], needsYes: boolean): Promise<Decision> {
        if (restore) return "restore";
        if (yes || !needsYes) return "delete";
        if (!session.isInteractive) return "wait";
        session.progress.clear();
        return /^y(?:es)?$/i.test(await askInTerminal(session.io, askToDelete(paths))) ? "delete" : "restore";
      }
      if (branch !== undefined && !commit) throw new InputError("--branch goes with --commit.");
      const report = await session.withLink(async (link) => {
        const synced = await (commit
          ? (await import("#client/sync-commits")).syncCommits(link, branch)
          : (await import("#client/sync")).sync(link, { push: true, decide }));
        await (await import("#client/signals")).sendSignals(link);
        return synced;
      });
      session.print(report, syncView);
      session.failIf(report.conflicts.length + report.problems.length + report.missing.length > 0);
    });

  addKeyCommands(program, session);

  program
    .command("export")
    .description("copy all of the team's files and history into a workspace of its own")
    .argument("<dir>", "a new folder")
    .action(async (dir: string) => {
      const folder = resolve(session.io.cwd, dir);
      await refuseIfOccupied(folder);
      const result = await session.withLink(async (link) => (await import("#client/export")).exportTeam(link, folder));
      session.print(result, ({ records, files }) => [
        `Exported ${plural(files, "file")} and ${plural(records, "record")} to ${folder}.`,
      ]);
    });
}
