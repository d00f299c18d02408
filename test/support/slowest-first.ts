import { BaseSequencer, type TestSpecification } from "vitest/node";

const SLOWEST = [
  "test/end-to-end/git-merge",
  "test/service/faults",
  "test/end-to-end/hooks-claude-code",
  "test/hosted/crash",
  "test/end-to-end/concurrency",
  "test/simulation/",
  "test/end-to-end/verification",
  "test/hosted/sync",
  "test/install/bare-clone",
  "test/emulator/faults",
  "test/emulator/story",
  "test/install/",
  "test/emulator/hosted",
];

function rank({ moduleId }: TestSpecification) {
  const index = SLOWEST.findIndex((path) => moduleId.includes(path));
  return index < 0 ? SLOWEST.length : index;
}

/** With no earlier run to go by, Vitest starts with the largest files. The slow ones are small, and would end alone. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
