import { plural } from "#core/text";
import type { View } from "../screen/terminal.js";
import { columns, indent, paragraphs } from "../views/layout.js";
import type { DoctorReport } from "./examine.js";

const STYLES = { ok: "green", off: "dim", warning: "yellow", fault: "red" } as const;

export const doctorView: View<DoctorReport> = ({ findings, healthy }, paint) => {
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
