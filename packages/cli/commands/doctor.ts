import type { Command } from "commander";
import { doctorView } from "../doctor/view.js";
import type { Session } from "../session/session.js";

export function addDoctorCommand(program: Command, session: Session): void {
  program
    .command("doctor")
    .description("check the workspace, the models and the server, and say how to mend each fault; changes nothing")
    .option("--call", "also make one tiny call to each model")
    .action(async ({ call }: { call?: boolean }) => {
      const { examine } = await import("../doctor/examine.js");
      const report = await examine(session, call === true);
      session.print(report, doctorView);
      session.failIf(!report.healthy);
    });
}
