import { type ReactNode, useState } from "react";
import type { ActionReport } from "#core/verification";
import { Badge } from "../../widgets/badge.js";
import { Card, Empty } from "../../widgets/layout.js";
import { shortDay } from "../../widgets/words.js";

const MONTH = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric", timeZone: "UTC" });
const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: "short", timeZone: "UTC" });
const MARKS: Readonly<Record<string, string>> = { passed: "✓ ", failed: "✗ " };

interface Check {
  key: string;
  on: string;
  state: string;
  text: string;
  title: string;
}

export function Calendar({ actions }: { actions: readonly ActionReport[] }): ReactNode {
  const checks = actions.flatMap(checksOf).sort((a, b) => a.on.localeCompare(b.on));
  const today = new Date().toLocaleDateString("sv");
  // It opens on the next check to be made.
  const [month, setMonth] = useState(
    (checks.find(({ state }) => state === "upcoming")?.on ?? checks.at(-1)?.on ?? today).slice(0, 7),
  );
  const first = new Date(`${month}-01`);
  const dayAt = (offset: number, months = 0): Date =>
    new Date(Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + months, 1 + offset));
  const [before, length] = [(first.getUTCDay() + 6) % 7, dayAt(-1, 1).getUTCDate()];
  const days = Array.from({ length: Math.ceil((before + length) / 7) * 7 }, (_, index) =>
    dayAt(index - before)
      .toISOString()
      .slice(0, 10),
  );
  const turn = (label: string, months: number): ReactNode => (
    <button type="button" className="small" onClick={() => setMonth(dayAt(0, months).toISOString().slice(0, 7))}>
      {label}
    </button>
  );
  return (
    <Card
      title={`Verifications in ${MONTH.format(first)}`}
      actions={
        <>
          {turn("Earlier", -1)}
          {turn("Later", 1)}
        </>
      }
    >
      <div className="calendar">
        {days.slice(0, 7).map((day) => (
          <p key={day} className="weekday" aria-hidden="true">
            {WEEKDAY.format(new Date(day))}
          </p>
        ))}
        {days.map((day) => {
          const own = day.startsWith(month) ? checks.filter(({ on }) => on === day) : [];
          return (
            <div
              key={day}
              data-free={own.length === 0}
              aria-hidden={own.length === 0}
              aria-current={day === today ? "date" : undefined}
            >
              {day.startsWith(month) && (
                <time dateTime={day}>{own.length > 0 ? shortDay(day) : Number(day.slice(8))}</time>
              )}
              {own.map(({ key, state, text, title }) => (
                <span key={key} title={title}>
                  <Badge state={state}>{(MARKS[state] ?? "") + text}</Badge>
                </span>
              ))}
            </div>
          );
        })}
      </div>
      {!checks.some(({ on }) => on.startsWith(month)) && <Empty>None falls in this month.</Empty>}
    </Card>
  );
}

function checksOf({ id, title, agent, kind, checks, upcoming }: ActionReport): Check[] {
  const made = checks
    .filter(({ status }) => status !== "pending")
    .map(({ day, at, status }) => ({ day, on: at.slice(0, 10), state: status }));
  return [...made, ...upcoming.map((each) => ({ ...each, state: "upcoming" }))].map(({ day, on, state }) => ({
    key: `${id} ${day}`,
    on,
    state,
    title,
    text: `${agent ?? kind}, day ${day}`,
  }));
}
