import { test } from "vitest";
import { applicationStory } from "../support/application-story.js";
import { hostedService } from "../support/hosted.js";

test("thumbs-downs become a rule that is confirmed, replayed, given a canary and served", async () => {
  const server = await hostedService();
  const { apiKey } = await server.addTeam();
  await applicationStory({
    login: { DARWIN_URL: server.url, DARWIN_API_KEY: apiKey },
    model: server.model,
    now: () => server.now,
    settle: () => server.service.idle(),
    during: (command) => command,
  });
});
