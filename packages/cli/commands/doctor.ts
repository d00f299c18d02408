import type { Command } from "commander";
import { doctorView, fullDoctorView } from "../doctor/view.js";
import type { Session } from "../session/session.js";

export function addDoctorCommand(program: Command, session: Session): void {
  program
    .command("doctor")
    .description("check the workspace, the models and the server, and say how to mend each fault; changes nothing")
    .option("--call", "also make one tiny call to each model")
    .option("--all", "show every check, and how to set up what is off")
    .action(async ({ call, all }: { call?: boolean; all?: boolean }) => {
      const { examine } = await import("../doctor/examine.js");
      const report = await examine(session, call === true);
      session.print(report, all ? fullDoctorView : doctorView);
      session.failIf(!report.healthy);
    });
}
