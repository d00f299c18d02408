import type { Command } from "commander";
import { plural } from "#core/text";
import type { DoctorReport } from "../doctor/examine.js";
import type { View } from "../screen/terminal.js";
import type { Session } from "../session/session.js";
import { columns, indent, paragraphs } from "../views/layout.js";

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

const STYLES = { ok: "green", off: "dim", warning: "yellow", fault: "red" } as const;

const doctorView: View<DoctorReport> = ({ findings, healthy }, paint) => {
  const areas = [...new Set(findings.map(({ area }) => area))].map((area) => {
    const rows = findings
      .filter((finding) => finding.area === area)
      .map(({ status, subject, message, mend }) => [
        paint(STYLES[status], status),
        subject,
        mend === null ? message : `${message}\n→ ${mend}`,
      ]);
    return [paint("bold", area.charAt(0).toUpperCase() + area.slice(1)), ...indent(columns(rows))];
  });
  const count = (status: string): string => plural(findings.filter((each) => each.status === status).length, status);
  return paragraphs(...areas, [paint(healthy ? "green" : "red", `${count("fault")}, ${count("warning")}.`)]);
};
