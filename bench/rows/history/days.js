// A generated team's working days, made through the product's own jobs on a set clock and a simulated model.
import { addDays } from "#core/base";
import { acceptSnapshot, correct, recordActivity } from "#core/jobs/capture";
import { approve, reject } from "#core/jobs/decide";
import { run, verify } from "#core/jobs/improve";
import { harvest, status } from "#core/jobs/report";
import { submitOutput } from "#core/memory";
import { getHead, putManifest, Workspace } from "#core/workspace";
import { skillFiles } from "../sweep/simulated-skills.js";

export const SKILLS = ["daily-digest", "support-reply", "release-notes", "meeting-summary", "market-brief"];
const CHECKED = ["deadline", "owner", "region", "version"];

const THINGS =
  `delivery date,order number,warranty,postcode,discount,supplier,shelf life,venue,agenda,headcount,forecast,
margin,backlog,milestone,rota,quota,carrier,batch size,lead time,floor plan,survey result,opening hours,stock level,
trial period,seat count,time zone,contact person,model year,colour,weight,rating,language,sample size,due date,
waiting time,room number,edition`.split(/,\s*/);
const PLACES = `the opening line,a weekly update,a reply to a complaint,the closing paragraph,a handover note,a quote,
the subject line,a comparison,a reminder,the appendix,a status table,an apology,a proposal,the footnotes,a checklist,
an invitation,a progress report,the caption,a welcome letter,a renewal offer,the overview,a follow-up,a price list,
an announcement,a timeline,the glossary,a trip report,a cover note,the minutes,a review,a tender,a newsletter,
a briefing,the abstract,a job advert,a schedule,a leaflet,the index,a case study,a questionnaire,a memo`.split(/,\s*/);
const FORMS = [
  "State the THING in PLACE.",
  "When you write PLACE, put the THING first.",
  "In PLACE, explain how the THING was worked out.",
  "Don't guess the THING for PLACE; look it up.",
  "Keep PLACE to one sentence about the THING.",
];

/** Each number below 1,517 gives a rule of its own. @param {number} n */
export function mistake(n) {
  const [thing, place] = [THINGS[n % THINGS.length], PLACES[n % PLACES.length]];
  const fix = FORMS[(Math.floor(n / 2) % 7) % FORMS.length].replace("THING", thing).replace("PLACE", place);
  return { error: `It got the ${thing} wrong in ${place}.`, fix };
}

/** One in ten fails an assertion. @param {number} n */
export function output(n) {
  const things = CHECKED.slice(n % 50 < 5 ? 1 : 0);
  return { name: `item-${n}.md`, text: `Item ${n} is written up, with the ${things.join(", the ")}.\n`.repeat(10) };
}

/** @param {string} key */
export const sender = (key) => ({ sentBy: "bench", keys: [key], rejectsUnknownSkill: true });

/** @param {number} day @param {number} hour */
export const timeOn = (day, hour) => addDays("2024-01-01T00:00:00.000Z", day + hour / 24);

/** @param {import("#core/teams").Team} team */
export async function setUp(team) {
  const manifest = new Map();
  for (const name of SKILLS)
    for (const [path, text] of Object.entries(skillFiles(name, CHECKED, CHECKED)))
      manifest.set(path, await team.blobs.put(Buffer.from(text)));
  const snapshot = await putManifest(team.blobs, manifest);
  await acceptSnapshot(team, await getHead(team), { snapshot, swapped: false, records: [] });
}

/**
 * Three corrections: a new rule for a skill, a new rule for all agents, and an old rule again. An output and a task
 * for each skill. The loop runs weekly and verification every fourth week, as nightly runs would take too long to make.
 * @param {import("#core/teams").Team} team @param {number} day From 1. @param {(time: string) => void} setClock
 */
export async function liveDay(team, day, setClock) {
  setClock(timeOn(day, 9));
  const repeated = (day * 7919) % (2 * day - 1);
  for (const n of [2 * day - 2, 2 * day - 1, repeated]) {
    const skill = n % 2 === 0 ? SKILLS[(n / 2) % SKILLS.length] : null;
    await correct(team, { ...mistake(n), skill, agent: "desk" }, undefined, sender(`${day} ${n}`));
  }
  const workspace = await Workspace.current(team);
  for (const [index, name] of SKILLS.entries()) {
    await submitOutput(team, workspace.skill(name), { ...output(5 * day + index), madeAt: team.clock.now() });
    await recordActivity(team, { agent: name, taskType: name, outcome: "success" });
  }
  setClock(timeOn(day, 18));
  if (day % 7 === 3) await harvest(team);
  if (day % 7 !== 0) return;
  await run(team, {});
  await harvest(team);
  // An untested edit is listed only once its drafted checks have been decided.
  for (const { id, kind } of (await status(team)).waiting)
    if (kind === "draft") await reject(team, id, "a person", undefined);
  for (const { id, kind } of (await status(team)).waiting) {
    if (kind === "edit") await approve(team, id, "a person");
    else await reject(team, id, "a person", undefined);
  }
  if (day % 28 === 0) await verify(team);
}
