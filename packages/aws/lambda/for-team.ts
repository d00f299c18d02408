import { z } from "zod";
import { TeamName } from "#core/teams";

export const ForTeam = z.object({ team: TeamName });
