import { pointers } from "#core/store";
import type { Team } from "#core/teams";
import { CLIENTS, type Client } from "#core/workspace";

const readers = pointers("reader");

/** Notes that this client works in the project, so that rules go where it reads. One that Darwin doesn't know is passed over. */
export async function noteReader({ records }: Team, client: string): Promise<void> {
  if (CLIENTS.some((known) => known === client) && (await readers.get(records, client)) === undefined)
    await records.transact([readers.overwrite(client, client)]);
}

export async function readersOf({ records }: Team): Promise<Client[]> {
  const noted = await readers.list(records);
  return CLIENTS.filter((client) => noted.some(({ id }) => id === client));
}
