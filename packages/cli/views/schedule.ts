import { type DomainEvent, headlineOf } from "#core/base";
import type { JobResult, ScheduleShown } from "#core/jobs/upkeep";
import type { Crontab } from "#local/crontab";
import type { View } from "../screen/terminal.js";
import { columns, indent, paragraphs } from "./layout.js";

export const scheduleView: View<ScheduleShown & { crontab: Crontab | null }> = (
  { timeZone, jobs, skills, failedTrials, crontab },
  paint,
) => {
  const time = (wallClock: string | null): string | undefined => wallClock?.replace("T", " ");
  const rows = jobs.map(({ job, when, state, last, next }) => [
    job,
    when,
    time(last) ?? "never",
    state === "due" ? "due now" : state === "running" || state === "paused" ? state : (time(next) ?? ""),
  ]);
  return paragraphs(
    columns([["Job", `When (${timeZone})`, "Last run", "Next run"].map((title) => paint("bold", title)), ...rows]),
    jobs.flatMap(({ job, failure }) =>
      failure === null ? [] : [paint("red", `The ${job} failed:`), ...indent([failure])],
    ),
    failedTrials.map((failure) => paint("red", failure)),
    skills === 0 ? ["There are no skills here, so a sweep only offers rules for your instructions."] : [],
    crontab ? crontabLines(crontab) : ["The server runs these by itself."],
  );
};

function crontabLines({ line, secrets }: Crontab): string[] {
  const leftOut = `It leaves out ${secrets.join(" and ")}. Set what your model needs above it, as NAME=value.`;
  return paragraphs(
    ['To have cron run it, add this line with "crontab -e":'],
    [line],
    secrets.length > 0 ? [leftOut] : [],
  );
}

interface DueShown {
  jobs: (JobResult & { job: string; failure: string | null })[];
  events: DomainEvent[];
}

export const dueView: View<DueShown> = ({ jobs, events }) => [
  ...events.flatMap((event) => (event.type === "correction.recorded" ? [] : headlineOf(event))),
  ...new Set(jobs.flatMap(({ problems }) => problems.map(({ message }) => message))),
  ...[...new Set(jobs.flatMap(({ failure }) => failure ?? []))].map((failure) => {
    const failed = jobs.filter((each) => each.failure === failure).map(({ job }) => job);
    return `The ${new Intl.ListFormat("en-GB").format(failed)} failed: ${failure}`;
  }),
];
