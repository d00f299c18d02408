import { z } from "zod";
import { TEAM_PATH } from "#api/http/route";
import { TOOLS } from "#api/mcp/tools";
import { openApiDocument } from "#api/openapi";
import { examplesOf } from "#cli/help/examples";
import { GROUPS } from "#cli/help/groups";
import { buildProgram } from "#cli/program";
import { DomainEvent, EVENT_MEANINGS } from "#core/base";
import { ACTION_TYPES, CONDITION_NAMES, TYPE_MEANINGS, TYPE_NAMES } from "#core/checks";
import { checklistSchema, settingsSchema } from "#core/formats";
import { code, page, plain, sentence, table } from "./markdown.js";

/** The text of each generated page of docs/reference, by its name. */
export function referencePages() {
  const pages = { commands, routes, mcp, events, settings, checks };
  return Object.entries(pages).map(([name, write]) => [`docs/reference/${name}.md`, write()]);
}

function commands() {
  const { program } = buildProgram({ env: {}, cwd: ".", stdout: {}, stderr: {} });
  const help = program.createHelp();
  const options = (command) =>
    command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => [code(option.flags), sentence(help.optionDescription(option))]);
  const section = (command, path) => {
    const given = command.registeredArguments.map((each) => [
      code(each.required ? `<${each.name()}>` : `[${each.name()}]`),
      sentence(help.argumentDescription(each) || `the ${each.name()}`),
    ]);
    return [
      `### darwin ${path}`,
      sentence(command.description()),
      table(["Takes", "Meaning"], [...given, ...options(command)]),
      ["```sh", ...examplesOf(path), "```"].join("\n"),
      ...command.commands.flatMap((each) => section(each, `${path} ${each.name()}`)),
    ];
  };
  const groups = Object.entries(GROUPS).map(([title, lines]) => [title, Object.keys(lines)]);
  const named = (name) => program.commands.find((each) => each.name() === name);
  return page(
    "Commands",
    "[Conventions](conventions.md) has the exit statuses, ids and environment variables.",
    table(
      ["Group", "Commands"],
      groups.map(([title, names]) => [title, names.map((name) => `[${name}](#darwin-${name})`).join(", ")]),
    ),
    table(["Every command takes", "Meaning"], options(program)),
    ...groups.flatMap(([title, names]) => [`## ${title}`, ...names.flatMap((name) => section(named(name), name))]),
  );
}

function routes() {
  const all = Object.entries(openApiDocument().paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  );
  const ofTeam = ({ path }) => path.startsWith(TEAM_PATH);
  const inputsOf = ({ parameters, requestBody }) => [
    ...parameters.filter((each) => each.in === "query").map(({ name }) => `?${name}`),
    ...Object.keys(requestBody?.content["application/json"]?.schema?.properties ?? {}),
  ];
  return page(
    "HTTP routes",
    "Send a [key](../teams.md#keys-and-roles) as `Authorization: Bearer KEY`. Errors are `application/problem+json`. " +
      "A server gives the full schema of every request and answer at `/openapi.json`.",
    "## A team's routes",
    `Paths are relative to ${code(TEAM_PATH)}. The role is the weakest that may call it. Query parameters start with \`?\`, and the other inputs are fields of the JSON body.`,
    table(
      ["Route", "Role", "Purpose", "Inputs"],
      all
        .filter(ofTeam)
        .sort((a, b) => (`${a.path} ${a.method}` < `${b.path} ${b.method}` ? -1 : 1))
        .map((route) => [
          code(`${route.method} ${route.path.slice(TEAM_PATH.length) || TEAM_PATH}`),
          route["x-role"] ?? "a signature",
          sentence(route.summary),
          code(...inputsOf(route)),
        ]),
    ),
    "## Routes that need no key",
    table(
      ["Route", "Purpose"],
      all
        .filter((route) => !ofTeam(route))
        .map((each) => [code(`${each.method} ${each.path}`), sentence(each.summary)]),
    ),
  );
}

function mcp() {
  return page(
    "MCP tools",
    "These are the descriptions that an agent reads. [The guide](../coding-agents.md#mcp) shows how to connect one.",
    ...[...TOOLS].flatMap(([name, { description, route, input, output }]) => {
      const { properties, required = [] } = z.toJSONSchema(input, { io: "input" });
      const rows = Object.entries(properties).map(([field, schema]) => [
        code(field) + (required.includes(field) ? " (required)" : ""),
        plain(schema.description),
      ]);
      return [
        `## ${name}`,
        plain(description),
        table(["Argument", "Meaning"], rows),
        `It returns ${code(...Object.keys(output.shape))}. On a service it takes the role ${code(route.access)}.`,
      ];
    }),
  );
}

function events() {
  const rows = DomainEvent.options.flatMap(({ shape: { type, id, skill, ...fields } }) =>
    (type.options ?? [type.value]).map((name) => [code(name), EVENT_MEANINGS[name], code(...Object.keys(fields))]),
  );
  return page(
    "Events",
    "Events go to [the team's webhook](../teams.md#outgoing-webhook) and, on AWS, to the event bus. Each has `id`, `team` and " +
      "`skill`, which may be null. An event may arrive out of order, or twice with the same `id`.",
    table(["Type", "Sent when", "Other fields"], rows),
  );
}

/** One row for each field, and for each field inside it. */
function settingRows({ properties = {} }, prefix = "") {
  return Object.entries(properties).flatMap(([name, schema]) => [
    [
      code(prefix + name),
      typeof schema.default === "object" || schema.default === undefined ? "" : code(schema.default),
      plain(schema.description),
    ],
    ...settingRows(schema, `${prefix}${name}.`),
    ...settingRows(schema.additionalProperties || {}, `${prefix}${name}.NAME.`),
  ]);
}

function settings() {
  return page(
    "Settings",
    "These go in `darwin.yaml`, and each is optional. `darwin schema settings` prints them as a JSON Schema. " +
      "A service also has [settings for each team](../operating.md#team-settings).",
    table(["Setting", "Default", "Meaning"], settingRows(settingsSchema())),
  );
}

function checks() {
  const fields = Object.entries(checklistSchema().properties.assertions.items.properties);
  const fieldTable = (isCondition) =>
    table(
      ["Field", "Meaning"],
      fields
        .filter(([name]) => CONDITION_NAMES.includes(name) === isCondition)
        .map(([name, { description }]) => [code(name), plain(description.split("\n")[0])]),
    );
  const rowsOf = (isAction) =>
    TYPE_NAMES.filter((name) => !name.startsWith("not-") && ACTION_TYPES.has(name) === isAction).map((name) => [
      code(...[name, `not-${name}`].filter((each) => TYPE_NAMES.includes(each))),
      ...TYPE_MEANINGS[name],
      ...(isAction ? [code(...ACTION_TYPES.get(name))] : []),
    ]);
  return page(
    "Checks",
    "These are the fields of an assertion in `checklist.json`. [Files](../files.md#checklists) has examples, and " +
      "`darwin schema checklist` prints the JSON Schema.",
    fieldTable(false),
    "## Types for a reply",
    "A `not-` form passes when its plain form fails. All but the `figures-` types have promptfoo's names and meanings.",
    table(["Type", "Value", "Passes when"], rowsOf(false)),
    "## Types for actions",
    "These need a chat or a trace. A call counts even if it failed or was refused, and a list means any of its items.",
    table(["Type", "Value", "Passes when", "Conditions"], rowsOf(true)),
    "## Conditions",
    "A condition narrows an action type. Every action type takes `branch` and `when`.",
    fieldTable(true),
  );
}
