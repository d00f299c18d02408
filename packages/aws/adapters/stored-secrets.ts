import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { z } from "zod";
import { ModelUnavailableError, type Secrets } from "#core/base";
import { hideSecretsOf, parseJson } from "#core/text";
import { CLIENT_OPTIONS, call } from "../service-calls.js";

const Values = z.record(z.string(), z.string());

/** The fields of one JSON secret in Secrets Manager, read when the first is asked for. An empty ARN holds none. */
export function storedSecrets(arn: () => string): Secrets {
  let values: Promise<Record<string, string>> | undefined;
  return {
    async get(name) {
      values ??= read(arn()).catch((error: unknown) => {
        values = undefined;
        throw error;
      });
      return (await values)[name]?.trim() || undefined;
    },
  };
}

async function read(SecretId: string): Promise<Record<string, string>> {
  if (SecretId === "") return {};
  const client = new SecretsManagerClient(CLIENT_OPTIONS);
  const { SecretString = "" } = await call(`read ${SecretId}`, () =>
    client.send(new GetSecretValueCommand({ SecretId })),
  ).finally(() => client.destroy());
  const { data } = Values.safeParse(parseJson(SecretString));
  if (data === undefined)
    throw new ModelUnavailableError(`${SecretId} must be a JSON object, such as {"ANTHROPIC_API_KEY": "…"}.`);
  hideSecretsOf(data);
  return data;
}
