import { expect, test } from "vitest";
import { redact } from "./redact.js";

// These are put together here so that no scanner takes this file for a leak.
const BODY = "A1b2C3d4".repeat(5);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  [`key ${"AKIA".padEnd(20, "X")}.`, "key [REDACTED]."],
  [`aws_secret_access_key = ${BODY}`, "aws_secret_access_key = [REDACTED]"],
  [`Authorization: Bearer ${BODY}`, "Authorization: Bearer [REDACTED]"],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [REDACTED]"],
  [`sk-ant-api03-${BODY} and ghp_${BODY}`, "[REDACTED] and [REDACTED]"],
  [`AccountName=a;AccountKey=${BODY}==;Suffix=b`, "AccountName=a;AccountKey=[REDACTED];Suffix=b"],
  ["postgres://app:p@ss/word@db:5432/x", "postgres://app:[REDACTED]@db:5432/x"],
  ["DB_PASSWORD=swordfish next", "DB_PASSWORD=[REDACTED] next"],
  [`{"api_key": "${BODY}"}`, '{"api_key": "[REDACTED]"}'],
  [`**API key:** ${BODY}`, "**API key:** [REDACTED]"],
  [`Bearer \`${BODY}\`, api_key: \`${BODY}\``, "Bearer `[REDACTED]`, api_key: `[REDACTED]`"],
  ["The password is Tr0ub4dor3 now", "The password is [REDACTED] now"],
  ["DB_PASSWORD: correcthorse", "DB_PASSWORD: [REDACTED]"],
  ["curl -u admin:S3cret host", "curl -u admin:[REDACTED] host"],
  ["mysql://root:12345/ab@db/x", "mysql://root:[REDACTED]@db/x"],
  [`${"AKIA".padEnd(20, "X")} / ${BODY}`, "[REDACTED] / [REDACTED]"],
  [`eyJ${BODY}.${BODY}.${BODY}`, "[REDACTED]"],
  [
    `${pem("BEGIN")}\r\n  ${BODY}\r\n  AB==\r\n${pem("END")}\r\nafter`,
    `${pem("BEGIN")}\r\n  [REDACTED]\r\n  [REDACTED]\r\n${pem("END")}\r\nafter`,
  ],
  [`${pem("BEGIN")}\n${BODY}\n- Fix/Rule: Don't.`, `${pem("BEGIN")}\n[REDACTED]\n- Fix/Rule: Don't.`],
])("hides a credential, once (%#)", (text, hidden) => {
  expect(redact(text)).toBe(hidden);
  expect(redact(hidden)).toBe(hidden);
});

test.each([
  "Send a bearer token in the header.",
  "Set password=$DB_PASSWORD and api_key: <your key>.",
  "The token: refresh it daily.",
  "http://localhost:8080/users/@me",
  "max_tokens: 10000000",
  "The password is required, so run docker -u 1000:1000.",
  "Use the task-management-and-planning skill, commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b.",
])("leaves alone: %s", (text) => {
  expect(redact(text)).toBe(text);
});
