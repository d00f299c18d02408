import { z } from "zod";
import { Role } from "#core/teams";

export const SESSION_PATH = "/v1/session";

export const SignIn = z.strictObject({ apiKey: z.string().trim().max(200) });

export const SessionAnswer = z.object({
  session: z
    .object({
      team: z.string(),
      name: z.string().describe("The key's."),
      role: Role,
      home: z.enum(["service", "folder"]).describe('"folder" under `darwin ui`.'),
    })
    .nullable(),
});
export type SessionAnswer = z.infer<typeof SessionAnswer>;
