import { z } from "zod";
import { follow } from "#core/research";
import { check } from "../http/body.js";
import type { Call, Route } from "../http/route.js";
import { ROUTES } from "../routes/index.js";
import { RESEARCH_WAIT_MS } from "./research-tools.js";
import type { Memory } from "./tool.js";

export type Admitted = Pick<Call<unknown, unknown>, "hosted" | "caller">;

/** A team's memory through the routes' own handlers, so that a tool can't drift from its route. */
export function routeMemory({ hosted, caller }: Admitted, onFailure: (error: unknown) => void): Memory {
  async function call<Answer extends z.ZodType>(
    route: Route<z.ZodType, z.ZodObject, Answer>,
    input: object,
    id = "",
  ): Promise<z.output<Answer>> {
    try {
      return await route.handle({
        hosted,
        team: hosted.team,
        caller,
        body: route.body && check(route.body, input, "The input"),
        query: check(route.query ?? z.object({}), input, "The input"),
        param: () => id,
        header: () => undefined,
      });
    } catch (error) {
      onFailure(error);
      throw error;
    }
  }
  return {
    correct: (correction) => call(ROUTES.addCorrection, correction),
    boot: (reader) => call(ROUTES.getBootText, reader),
    searchRules: (search) => call(ROUTES.findRules, search),
    submit: (output) => call(ROUTES.addOutput, output),
    startResearch: ({ question, web }) => call(ROUTES.startResearch, { question, sources: web ? "web" : "workspace" }),
    awaitResearch: (id) => follow(() => call(ROUTES.getResearch, {}, id), AbortSignal.timeout(RESEARCH_WAIT_MS)),
  };
}
