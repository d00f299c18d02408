import { z } from "zod";
import { Claim, Unverified } from "#core/research/checking";
import { Unread } from "./research.js";

const Places = z.array(z.int()).describe("Places in `claims`, from 0.");

export const Findings = z.object({
  status: z.enum(["complete", "incomplete"]),
  coverage: z.int().describe("The percentage of sub-questions that verified claims cover."),
  missing: z.array(z.string()).describe("Why it is incomplete."),
  claims: z.array(Claim.extend({ citation: z.string() })).describe("The verified ones only."),
  subQuestions: z.array(
    z.object({ question: z.string(), covered: z.boolean(), searches: z.array(z.string()), claims: Places }),
  ),
  counterArguments: Places,
  disagreements: z.array(z.tuple([z.int(), z.int()])).describe("Pairs of places in `claims`."),
  unverified: z.array(Unverified).describe("What the model said and no source bore out. Don't rely on these."),
  unread: z.array(Unread).describe("Sources that were found and not used."),
});
export type Findings = z.infer<typeof Findings>;

export const Brief = Findings.extend({
  markdown: z.string(),
  report: z.string().describe("Where it is saved in the workspace."),
});
export type Brief = z.infer<typeof Brief>;
