import { z } from "zod";
import { InputError, type Problem } from "#core/base";
import type { Assertion } from "#core/checks";
import { hasSingleBraces, variablesIn } from "#core/text";
import { readYamlFile } from "./data-file.js";
import { type Case, withVars } from "./evals.js";
import {
  attempt,
  convertAssertion,
  type LeaveOut,
  listAssertions,
  type Place,
  type PlacedAssertion,
  usesVars,
} from "./promptfoo-assertions.js";
import {
  asText,
  combinations,
  listVars,
  loadData,
  type ReadBeside,
  readPrompt,
  render,
  renderPrompt,
  type Vars,
} from "./promptfoo-templates.js";

/** What another tool's file holds for a skill. */
export interface Checks {
  checklist: Assertion[];
  cases: Case[];
  leftOut: Problem[];
}

const notAConfig = 'this is not a promptfoo config: it has no "tests", "defaultTest" or "prompts".';
const Config = z
  .record(z.string(), z.unknown(), notAConfig)
  .refine((config) => ["tests", "defaultTest", "prompts"].some((key) => key in config), notAConfig);

const Test = z.looseObject(
  {
    vars: z.record(z.string(), z.unknown(), '"vars" must be written out as names and values').nullish(),
    assert: z.array(z.unknown(), '"assert" must be a list').nullish(),
    options: z.record(z.string(), z.unknown(), '"options" must be names and values').nullish(),
  },
  "it must be written out in the config, or in a JSON or YAML file",
);
type Test = z.infer<typeof Test>;

const CONFIG_KEYS = ["$schema", "description", "prompts", "tests", "defaultTest", "assertionTemplates"];
const TEST_KEYS = ["description", "metadata", "vars", "assert", "options"];
const OPTION_KEYS = ["prefix", "suffix", "disableDefaultAsserts", "disableVarExpansion"];

const RUNS_CODE = "it is code, which Darwin never runs";
const OWN_MODELS = "Darwin runs the skill on the models in its own settings";
const REASONS = new Map([
  ...["providers", "provider", "targets"].map((key) => [key, OWN_MODELS] as const),
  ...["extensions", "nunjucksFilters", "assertScoringFunction", "transformVars"].map(
    (key) => [key, RUNS_CODE] as const,
  ),
  ...["transform", "postprocess"].map(
    (key) => [key, `${RUNS_CODE}. The assertions that test its result are left out too`] as const,
  ),
  ["threshold", "Darwin counts each assertion by itself"],
  ["scenarios", 'write their tests under "tests"'],
]);

const placeholder: ReadBeside = (path) => `[the text of ${path}]`;

/** Reads a promptfoo config as data. Nothing that it names is run. A case keeps the vars that the skill's text has. */
export function readPromptfoo(text: string, path: string, readBeside = placeholder, skill = ""): Checks {
  const { value: config, problemAt } = readYamlFile(text, path, Config);
  const leftOut = new Map<string, Problem>();
  const reader = new ConfigReader(config, skill, readBeside, (place, message) => {
    leftOut.set(`${place.join("/")} ${message}`, problemAt(place, message));
  });
  return { ...reader.read(), leftOut: [...leftOut.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)) };
}

class ConfigReader {
  constructor(
    private readonly config: Record<string, unknown>,
    private readonly skill: string,
    private readonly readBeside: ReadBeside,
    private readonly leaveOut: LeaveOut,
  ) {}

  read(): Omit<Checks, "leftOut"> {
    this.leaveOutKeys(this.config, [], CONFIG_KEYS);
    const template = this.template();
    const defaults = this.test(this.config.defaultTest ?? {}, ["defaultTest"]) ?? {};
    const tests = this.tests().flatMap(({ item, place }) => {
      const test = this.test(item, place);
      return test ? [{ test, place, options: { ...defaults.options, ...test.options } }] : [];
    });
    const shared = transforms(defaults) ? [] : this.assertionsOf(defaults, ["defaultTest"]);
    // The checklist holds for every case, so it can't take a default that some test disables or fills in with its vars.
    const someSkipDefaults = tests.some(({ test, options }) => options.disableDefaultAsserts || transforms(test));
    const perCase = shared.filter((each) => tests.length > 0 && (someSkipDefaults || usesVars(each)));
    const checklist = this.convert(
      shared.filter((each) => !perCase.includes(each)),
      defaults.vars ?? {},
    );
    const cases = tests.flatMap(({ test, place, options }) => {
      const own = [...(options.disableDefaultAsserts ? [] : perCase), ...this.assertionsOf(test, place)];
      const vars = { ...defaults.vars, ...test.vars };
      const made = attempt(this.leaveOut, place, "a test", () =>
        (options.disableVarExpansion ? [vars] : combinations(vars)).map((each) => ({
          prompt: this.prompt(template, each, options, place),
          ...withVars(this.valuesForSkill(each, template)),
          assertions: transforms({ options }) ? [] : this.convert(own, each),
        })),
      );
      return made ?? [];
    });
    return { checklist, cases: cases.map((each, index) => ({ id: index + 1, ...each })) };
  }

  /** Those in the config, and those in the JSON and YAML files that it names. */
  private tests(): { item: unknown; place: Place }[] {
    return this.listAt("tests").flatMap(({ item, place }) => {
      if (typeof item !== "string" || !/\.(?:json|ya?ml)$/i.test(item)) return { item, place };
      const file = item.replace(/^(?:file:\/\/)?/, "file://");
      const loaded = attempt(this.leaveOut, place, "a file of tests", () => [loadData(file, this.readBeside)].flat());
      return (loaded ?? []).map((each, index) => ({ item: each, place: [...place, index] }));
    });
  }

  /** A case has one prompt, so the first readable one is used. */
  private template(): string | undefined {
    let template: string | undefined;
    for (const { item, place } of this.listAt("prompts")) {
      if (template !== undefined) {
        this.leaveOut(place, "a further prompt: each case is made from the first.");
        continue;
      }
      const prompt = attempt(this.leaveOut, place, "a prompt", () => readPrompt(item, this.readBeside));
      if (prompt?.lost) this.leaveOut(place, `part of a prompt: ${prompt.lost}.`);
      template = prompt?.template;
    }
    if (template === undefined && this.config.tests)
      this.leaveOut(
        ["prompts"],
        "no prompt could be read, so each case's prompt is its test's vars. Check that they read well.",
      );
    return template;
  }

  private prompt(template: string | undefined, vars: Vars, { prefix, suffix }: Vars, place: Place): string {
    const rendered =
      template &&
      attempt(this.leaveOut, place, "a test's prompt, for which its vars stand in", () =>
        renderPrompt(template, vars, this.readBeside),
      );
    const others = Object.entries(vars).filter(([name]) => !variablesIn(this.skill).includes(name));
    const body = rendered ?? listVars(others.length > 0 ? Object.fromEntries(others) : vars, this.readBeside);
    if (body.trim() === "") throw new InputError("its prompt would be empty");
    return asText(prefix) + body + asText(suffix);
  }

  private valuesForSkill(vars: Vars, template = ""): Record<string, string> {
    for (const name of Object.keys(vars))
      if (hasSingleBraces(this.skill, name) && !variablesIn(template).includes(name))
        this.leaveOut(
          ["tests"],
          `the var "${name}": the skill says {${name}}. Write {{${name}}} there to have it filled.`,
        );
    const names = variablesIn(this.skill).filter((name) => Object.hasOwn(vars, name));
    return Object.fromEntries(names.map((name) => [name, render(`{{${name}}}`, vars, this.readBeside)]));
  }

  private test(written: unknown, place: Place): Test | undefined {
    const { data: test, error } = Test.safeParse(written);
    if (!test) {
      this.leaveOut(place, `${typeof written === "string" ? written : "a test"}: ${error.issues[0]?.message}.`);
      return undefined;
    }
    this.leaveOutKeys(test, place, TEST_KEYS);
    this.leaveOutKeys(test.options ?? {}, [...place, "options"], OPTION_KEYS);
    return test;
  }

  private assertionsOf(test: Test, place: Place): PlacedAssertion[] {
    return listAssertions(test.assert ?? [], [...place, "assert"], this.config, this.leaveOut);
  }

  private convert(assertions: readonly PlacedAssertion[], vars: Vars): Assertion[] {
    const ids = new Set<string>();
    const fill = (template: string): string => render(template, vars, this.readBeside);
    return assertions.flatMap((each) => convertAssertion(ids, each, fill, this.readBeside, this.leaveOut));
  }

  private listAt(key: string): { item: unknown; place: Place }[] {
    const value = this.config[key] ?? [];
    return Array.isArray(value)
      ? value.map((item, index) => ({ item, place: [key, index] }))
      : [{ item: value, place: [key] }];
  }

  private leaveOutKeys(written: object, place: Place, converted: readonly string[]): void {
    for (const key of Object.keys(written).filter((each) => !converted.includes(each)))
      this.leaveOut([...place, key], `"${key}": ${REASONS.get(key) ?? "Darwin has nothing like it"}.`);
  }
}

function transforms({ options }: Test): boolean {
  return Boolean(options?.transform ?? options?.postprocess);
}
