import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InputError, messageOf } from "#core/base";
import { type Operation, operate } from "#core/jobs/upkeep";
import { redact } from "#core/text";
import type { LocalService } from "#local/local-service";
import { type Io, printable } from "../screen/terminal.js";

/** Which service an operator's command is for. */
export interface Target {
  data?: string | undefined;
  deployment?: string | undefined;
}

export function dataFolder({ env, cwd }: Io, data: string | undefined): string {
  return resolve(cwd, data ?? join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "darwin"));
}

function logTo({ stderr }: Io): (line: string) => void {
  return (line) => stderr.write(`${new Date().toISOString()} ${printable(redact(line))}\n`);
}

export function faultsTo(io: Io): (error: unknown) => void {
  return (error) => logTo(io)(error instanceof Error ? `${error.stack}` : messageOf(error));
}

export async function openService(io: Io, data: string | undefined): Promise<LocalService> {
  const [{ LocalService }, { courierTo }] = await Promise.all([import("#local/local-service"), import("#api/courier")]);
  return LocalService.open(dataFolder(io, data), { env: io.env, courier: courierTo(), log: logTo(io) });
}

export async function perform<Input, Output>(
  io: Io,
  { data, deployment }: Target,
  operation: Operation<Input, Output>,
  input: Input,
): Promise<Output> {
  if (deployment !== undefined) {
    const { askOperator } = await import("#aws/operator");
    return askOperator({ deployment, env: io.env, signal: io.signal }, operation, input);
  }
  if (operation.name !== "create" && !existsSync(dataFolder(io, data)))
    throw new InputError(
      `There is no service's data in ${dataFolder(io, data)}. Name its folder with --data, or a deployment on AWS with --deployment.`,
    );
  const service = await openService(io, data);
  try {
    return operation.output.parse(await operate(service, operation.name, input));
  } finally {
    await service.idle();
    await service.close();
  }
}
