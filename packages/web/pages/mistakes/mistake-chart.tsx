import type { ReactNode } from "react";
import type { Bar, Mistake } from "#core/memory";
import { counted, shortDay } from "../../widgets/words.js";

const DAY_MS = 86_400_000;
const HEIGHTS = { small: 44, large: 120 };
/** Above the tallest bar, for its number. */
const HEADROOM = 14;
const DOT = 2.5;
const BAR_WIDTH = 0.7;
/** The correction is always in the middle, so that the charts of a list line up. */
const FEWEST_A_SIDE = 4;

interface ChartProps {
  mistake: Pick<Mistake, "bars" | "timesBefore" | "timesSince">;
  size: keyof typeof HEIGHTS;
}

/** How often it happened. Bars before the correction are hollow, and those since are solid, so colour only repeats that. */
export function MistakeChart({ mistake: { bars, timesBefore, timesSince }, size }: ChartProps): ReactNode {
  const floor = HEIGHTS[size] - 1;
  const most = Math.max(1, ...bars.map(({ times }) => times));
  const before = bars.filter(({ isSince }) => !isSince).length;
  const slots = 2 * Math.max(before, bars.length - before, FEWEST_A_SIDE);
  const across = (slot: number): string => `${50 + (100 * (slot - before)) / slots}%`;
  const totals = `It happened ${counted(timesBefore, "time")} before the correction, and ${counted(timesSince, "time")} since.`;
  return (
    <figure className="bars">
      <svg height={HEIGHTS[size]} role="img" aria-label={[totals, ...bars.filter(hasNews).map(barInWords)].join(" ")}>
        <line className="floor" x1="0" x2="100%" y1={floor} y2={floor} />
        {bars.map((bar, index) => {
          const height = (bar.times / most) * (floor - HEADROOM);
          return (
            <g key={`${bar.from} ${bar.isSince}`} className={bar.isSince ? "since" : "before"}>
              <title>{barInWords(bar)}</title>
              {bar.times > 0 ? (
                <>
                  <rect
                    x={across(index + (1 - BAR_WIDTH) / 2)}
                    y={floor - height}
                    width={`${(100 * BAR_WIDTH) / slots}%`}
                    height={height}
                    rx={2}
                  />
                  <text x={across(index + 0.5)} y={floor - height - 4}>
                    {bar.times}
                  </text>
                </>
              ) : (
                bar.checked > 0 && <circle cx={across(index + 0.5)} cy={floor - 2 * DOT} r={DOT} />
              )}
            </g>
          );
        })}
        <line className="corrected" x1="50%" x2="50%" y1={0} y2={floor} />
      </svg>
      <figcaption aria-hidden="true">
        <span>
          <b>{timesBefore}</b> before
        </span>
        <span>
          <b>{timesSince}</b> since
        </span>
      </figcaption>
    </figure>
  );
}

/** With a bar, it also says how long each is. */
export function ChartKey({ bar }: { bar?: Bar | undefined }): ReactNode {
  return (
    <ul className="legend">
      <li className="before">Happened before</li>
      <li className="corrected">You corrected it</li>
      <li className="since">Happened since</li>
      <li className="clean">Checked, and not seen</li>
      {bar && <li>Each bar is {counted(1 + (Date.parse(bar.until) - Date.parse(bar.from)) / DAY_MS, "day")}</li>}
    </ul>
  );
}

function hasNews({ times, checked }: Bar): boolean {
  return times + checked > 0;
}

function barInWords({ from, until, isSince, times, checked }: Bar): string {
  const days = [...new Set([from, until].map(shortDay))].join(" to ");
  return `${days}, ${isSince ? "since" : "before"}: ${counted(times, "time")}${checked > 0 ? `, ${checked} checked` : ""}.`;
}
